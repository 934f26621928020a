#include "bind/workloads.h"

#include <math.h>
#include <string.h>

#include "kernels/backend.h"
#include "kernels/compiled/hosted.h"
#include "kernels/native.h"
#include "lua/array.h"

#define WORKLOADS "parlab.workloads" /* a list in the registry */

enum { NAME_ROOM = 32 };

typedef struct {
    pl_kernel kernel;
    parlab_workload workload;
    char name[NAME_ROOM];
} native;

typedef struct {
    pl_kernel kernel;
    parlab_kernel given;
    char name[NAME_ROOM];
    pl_compiled compiled;
    pl_parameter parameters[PL_MOST_PARAMETERS];
    const char *size_names[2 * PL_MOST_PARAMETERS];
} hosted;

static lua_Integer count_built_in(void) {
    lua_Integer count = 0;
    while (pl_threads_backend.kernels[count] != NULL)
        count++;
    return count;
}

const pl_kernel *pl_find_kernel(lua_State *L, lua_Integer number) {
    if (number <= count_built_in())
        return number >= 1 ? pl_threads_backend.kernels[number - 1] : NULL;
    luaL_getsubtable(L, LUA_REGISTRYINDEX, WORKLOADS);
    lua_rawgeti(L, -1, number - count_built_in());
    const pl_kernel *kernel = lua_touserdata(L, -1);
    lua_pop(L, 2);
    return kernel;
}

const pl_kernel *pl_check_kernel(lua_State *L, int index) {
    if (lua_isuserdata(L, index))
        return *(const pl_kernel **)luaL_checkudata(L, index, PL_HANDLE_METATABLE);
    const pl_kernel *kernel = pl_find_kernel(L, luaL_checkinteger(L, index));
    luaL_argcheck(L, kernel != NULL, index, "no such kernel");
    return kernel;
}

/* Checks the name, and gives its copy. */
static const char *keep_name(pl_args args, const char *name, char room[NAME_ROOM]) {
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    size_t length = name != NULL ? strlen(name) : 0;
    if (length == 0 || length >= NAME_ROOM || strspn(name, allowed) < length)
        pl_raise(args, "the name must be 1 to 31 letters, digits and underscores");
    return memcpy(room, name, length + 1);
}

static void check_work(pl_args args, int64_t default_n, double flops, double bytes) {
    if (default_n < 0 || !(flops >= 0 && bytes >= 0) || !isfinite(flops + bytes))
        pl_raise(args, "default_n, flops and bytes must be finite, and at least 0");
}

static bool is_same_workload(const parlab_workload *a, const parlab_workload *b) {
    return a->run == b->run && a->prepare == b->prepare && a->context == b->context &&
           a->data_bytes == b->data_bytes && a->default_n == b->default_n && a->flops == b->flops &&
           a->bytes == b->bytes;
}

static bool is_same_hosted(const parlab_kernel *a, const parlab_kernel *b) {
    return a->run == b->run && a->count == b->count && a->context == b->context &&
           strcmp(a->args, b->args) == 0 && a->reduce == b->reduce && a->uses_j == b->uses_j &&
           a->margin == b->margin && a->default_n == b->default_n && a->flops == b->flops &&
           a->bytes == b->bytes;
}

static bool is_same(const pl_kernel *a, const pl_kernel *b) {
    if (a->native != NULL && b->native != NULL)
        return is_same_workload(a->native, b->native);
    return a->hosted != NULL && b->hosted != NULL && is_same_hosted(a->hosted, b->hosted);
}

/* Pops a userdata that starts with a kernel, and adds it. A module that is loaded again adds its
 * kernels again, and then gets the earlier ones. */
static const pl_kernel *add(pl_args args) {
    lua_State *L = args.L;
    const pl_kernel *added = lua_touserdata(L, -1), *kernel;
    for (lua_Integer number = 1; (kernel = pl_find_kernel(L, number)) != NULL; number++) {
        if (strcmp(kernel->name, added->name) != 0)
            continue;
        if (!is_same(kernel, added))
            pl_raise(args, "there already is a kernel %s", added->name);
        lua_pop(L, 1);
        return kernel;
    }
    luaL_getsubtable(L, LUA_REGISTRYINDEX, WORKLOADS);
    lua_insert(L, -2);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    lua_pop(L, 1);
    return added;
}

const pl_kernel *pl_add_workload(lua_State *L, const parlab_workload *workload, size_t size) {
    pl_args args = {L, "parlab_add_workload"};
    native *self = memset(lua_newuserdatauv(L, sizeof *self, 0), 0, sizeof *self);
    parlab_workload *copy = &self->workload;
    if (workload != NULL)
        memcpy(copy, workload, size < sizeof *copy ? size : sizeof *copy);
    copy->name = keep_name(args, copy->name, self->name);
    if (copy->run == NULL)
        pl_raise(args, "the workload %s has no function to run", copy->name);
    check_work(args, copy->default_n, copy->flops, copy->bytes);
    self->kernel = pl_native_kernel(copy);
    return add(args);
}

static void check_hosted(pl_args args, const parlab_kernel *kernel) {
    if (kernel->run == NULL)
        pl_raise(args, "the kernel %s has no function to run", kernel->name);
    if ((unsigned)kernel->reduce > PARLAB_MAX)
        pl_raise(args, "reduce is none of parlab_reduction");
    if (kernel->margin < 0)
        pl_raise(args, "the margin must be at least 0");
    check_work(args, kernel->default_n, kernel->flops, kernel->bytes);
}

/* Of the table at the top. A flag gives 0 or 1, and nil gives 0. */
static lua_Integer integer_field(lua_State *L, const char *key) {
    lua_getfield(L, -1, key);
    lua_Integer value = lua_isboolean(L, -1) ? lua_toboolean(L, -1) : lua_tointeger(L, -1);
    lua_pop(L, 1);
    return value;
}

/* From the parlab.Parameter at the top, whose name it points to. */
static pl_parameter read_parameter(pl_args args) {
    lua_State *L = args.L;
    pl_parameter parameter = {.rank = (int)integer_field(L, "rank"),
                              .is_written = (int)integer_field(L, "written"),
                              .sides = {{-1, 0}, {-1, 0}}};
    int top = lua_gettop(L);
    lua_getfield(L, top, "name");
    parameter.name = lua_tostring(L, -1);
    lua_getfield(L, top, "dtype");
    parameter.dtype = pl_check_choice(args, -1, "dtype", pl_dtype_names);
    lua_getfield(L, top, "sides");
    for (int side = 0; side < 2 && lua_geti(L, top + 3, side + 1) == LUA_TTABLE; side++)
        parameter.sides[side] =
            (pl_side){(int)integer_field(L, "size") - 1, integer_field(L, "offset")};
    lua_settop(L, top);
    return parameter;
}

/* From the parlab.Signature at the top, whose strings it points to. */
static void read_signature(pl_args args, hosted *self) {
    lua_State *L = args.L;
    pl_compiled *compiled = &self->compiled;
    compiled->parameters = self->parameters;
    compiled->size_names = self->size_names;
    lua_getfield(L, -1, "parameters");
    compiled->parameter_count = (int)lua_rawlen(L, -1);
    for (int i = 0; i < compiled->parameter_count; i++) {
        lua_geti(L, -1, i + 1);
        self->parameters[i] = read_parameter(args);
        lua_pop(L, 1);
    }
    lua_getfield(L, -2, "sizes");
    compiled->size_count = (int)lua_rawlen(L, -1);
    for (int i = 0; i < compiled->size_count; i++) {
        lua_geti(L, -1, i + 1);
        self->size_names[i] = lua_tostring(L, -1);
        lua_pop(L, 1);
    }
    lua_pop(L, 2);
}

const pl_kernel *pl_add_hosted(lua_State *L, const parlab_kernel *kernel, size_t size) {
    enum { ARGS = 1, SIGNATURE }; /* the user values, which keep its strings */
    pl_args args = {L, "parlab_add_kernel"};
    int reader = lua_gettop(L), added = reader + 1;
    hosted *self = memset(lua_newuserdatauv(L, sizeof *self, SIGNATURE), 0, sizeof *self);
    parlab_kernel *copy = &self->given;
    if (kernel != NULL)
        memcpy(copy, kernel, size < sizeof *copy ? size : sizeof *copy);
    copy->name = keep_name(args, copy->name, self->name);
    check_hosted(args, copy);
    copy->args = lua_pushstring(L, copy->args != NULL ? copy->args : "");
    lua_setiuservalue(L, added, ARGS);

    lua_pushvalue(L, reader);
    lua_pushstring(L, copy->args);
    lua_pushboolean(L, copy->uses_j);
    lua_call(L, 2, 1);
    read_signature(args, self);
    lua_setiuservalue(L, added, SIGNATURE);
    lua_remove(L, reader);
    self->kernel = pl_hosted_kernel(copy, &self->compiled);
    return add(args);
}

void pl_prepare_workload(pl_args args, pl_job *job) {
    const parlab_workload *workload = job->kernel->native;
    int64_t each = workload->data_bytes < INT64_MAX ? (int64_t)workload->data_bytes : INT64_MAX;
    parlab_array *data = pl_push_array(args, pl_matrix_layout(PARLAB_U8, job->size, each));
    memset(data->data, 0, pl_array_bytes(data));
    job->in[0] = data;
    const char *failure =
        workload->prepare ? workload->prepare(workload->context, data->data, job->size) : NULL;
    if (failure != NULL)
        pl_raise(args, "%s", failure);
}
