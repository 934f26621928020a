#include "bind/workloads.h"

#include <math.h>
#include <string.h>

#include "kernels/backend.h"
#include "kernels/native.h"
#include "lua/array.h"

#define WORKLOADS "parlab.workloads" /* a list in the registry */

typedef struct {
    pl_kernel kernel;
    parlab_workload workload;
    char name[32];
} native;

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

static void check_workload(pl_args args, const parlab_workload *workload, size_t room) {
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const char *name = workload->name;
    size_t length = name != NULL ? strlen(name) : 0;
    if (length == 0 || length >= room || strspn(name, allowed) < length)
        pl_raise(args, "the name must be 1 to 31 letters, digits and underscores");
    if (workload->run == NULL)
        pl_raise(args, "the workload %s has no function to run", name);
    if (workload->default_n < 0 || !(workload->flops >= 0 && workload->bytes >= 0) ||
        !isfinite(workload->flops + workload->bytes))
        pl_raise(args, "default_n, flops and bytes must be finite, and at least 0");
}

static bool is_same(const parlab_workload *a, const parlab_workload *b) {
    return a->run == b->run && a->prepare == b->prepare && a->context == b->context &&
           a->data_bytes == b->data_bytes && a->default_n == b->default_n && a->flops == b->flops &&
           a->bytes == b->bytes;
}

/* A module that is loaded again adds its workloads again. Returns NULL for a new one. */
static const pl_kernel *find_added(pl_args args, const parlab_workload *workload) {
    const pl_kernel *kernel;
    for (lua_Integer number = 1; (kernel = pl_find_kernel(args.L, number)) != NULL; number++) {
        if (strcmp(kernel->name, workload->name) != 0)
            continue;
        if (kernel->native == NULL || !is_same(kernel->native, workload))
            pl_raise(args, "there already is a kernel %s", workload->name);
        return kernel;
    }
    return NULL;
}

const pl_kernel *pl_add_workload(lua_State *L, const parlab_workload *workload, size_t size) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, WORKLOADS);
    native *self = memset(lua_newuserdatauv(L, sizeof *self, 0), 0, sizeof *self);
    if (workload != NULL)
        memcpy(&self->workload, workload, size < sizeof *workload ? size : sizeof *workload);
    pl_args args = {L, "parlab_add_workload"};
    check_workload(args, &self->workload, sizeof self->name);
    const pl_kernel *added = find_added(args, &self->workload);
    if (added != NULL) {
        lua_pop(L, 2);
        return added;
    }
    self->workload.name = memcpy(self->name, self->workload.name, strlen(self->workload.name));
    self->kernel = pl_native_kernel(&self->workload);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    lua_pop(L, 1);
    return &self->kernel;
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
