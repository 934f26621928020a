/* The results of a job that was split among devices. */
#include "opencl/merge.h"

#include "bind/opencl/bind.h"
#include "lua/array.h"

/* From the arguments (array, list of its copies). */
static const parlab_array *check_copies(pl_args args, const parlab_array *original, size_t *count) {
    lua_State *L = args.L;
    luaL_checktype(L, 2, LUA_TTABLE);
    *count = lua_rawlen(L, 2);
    parlab_array *copies = lua_newuserdatauv(L, *count * sizeof *copies, 0);
    for (size_t i = 0; i < *count; i++) {
        lua_rawgeti(L, 2, (lua_Integer)i + 1);
        copies[i] = *pl_check_array(args, -1, "a copy");
        luaL_argcheck(L, pl_same_layout(&copies[i], original), 2, "not a copy");
        lua_pop(L, 1);
    }
    return copies;
}

static int find_clash(lua_State *L) {
    pl_args args = {L, "kernel:run"};
    const parlab_array *original = pl_check_elements(args, 1, "array");
    size_t count;
    const parlab_array *copies = check_copies(args, original, &count);
    int64_t element = pl_cl_find_clash(original, copies, count);
    lua_pushinteger(L, element + 1);
    return element >= 0;
}

static int merge(lua_State *L) {
    pl_args args = {L, "kernel:run"};
    pl_view *view = pl_check_view(args, 1, "array");
    parlab_array *original = pl_is_contiguous(view) ? &view->array : pl_push_copy(args, view);
    size_t count;
    const parlab_array *copies = check_copies(args, original, &count);
    pl_cl_merge(original, copies, count);
    if (!pl_is_contiguous(view))
        pl_view_scatter(original->data, view);
    return 0;
}

void pl_cl_open_merge(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"find_clash", find_clash}, {"merge", merge}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
