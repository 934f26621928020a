/* The functions behind parlab.h. */
#include <string.h>

#include "base/array.h"
#include "bind/kernels.h"
#include "bind/modules.h"
#include "bind/workloads.h"
#include "lua/array.h"
#include "lua/results.h"

#define CORE "parlab.loaded_core" /* in the registry */

/* The user value of an array that wraps a host's buffer. Each keeps the other alive. */
typedef struct {
    void (*release)(void *context);
    void *context;
} lease;

static parlab_array *check_array(lua_State *L, int index) {
    return pl_check_array((pl_args){L, "parlab_check_array"}, index, "the value");
}

/* Another finalizer may still reach the array, so it is emptied first. */
static int end_lease(lua_State *L) {
    lease *self = lua_touserdata(L, -1), ended = *self;
    self->release = NULL;
    lua_getiuservalue(L, -1, 1);
    pl_detach_array(L, -1);
    lua_pop(L, 1);
    if (ended.release != NULL)
        ended.release(ended.context);
    return 0;
}

static void check_layout(pl_args args, const parlab_array *layout) {
    int64_t length, bytes;
    if ((unsigned)layout->dtype >= PL_DTYPE_COUNT)
        pl_raise(args, "the element type is none of parlab_dtype");
    int64_t size = (int64_t)pl_dtype_size(layout->dtype);
    if (layout->rows < 0 || layout->cols < 0 ||
        __builtin_mul_overflow(layout->rows, layout->cols, &length) ||
        __builtin_mul_overflow(length, size, &bytes))
        pl_raise(args, "the size is negative, or more than memory can address");
    if (length != layout->length || (layout->rank != 2 && (layout->rank != 1 || layout->rows != 1)))
        pl_raise(args, "the layout must come from parlab_vector or parlab_matrix");
    if ((uintptr_t)layout->data % (uintptr_t)size != 0)
        pl_raise(args, "the buffer is not aligned for its element type");
}

static parlab_array *push_array(lua_State *L, const parlab_array *layout,
                                void (*release)(void *context), void *context) {
    pl_args args = {L, "parlab_push_array"};
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    check_layout(args, layout);
    /* An empty buffer, such as a C++ vector's, may well be at NULL. */
    if (layout->data == NULL && release != NULL && layout->length > 0)
        pl_raise(args, "there is no buffer to release");
    parlab_array *array =
        layout->data ? pl_push_borrowed(L, pl_whole_view(*layout)) : pl_push_array(args, *layout);
    if (layout->data == NULL)
        memset(array->data, 0, pl_array_bytes(array));
    if (layout->data == NULL && release == NULL)
        return array;
    *(lease *)lua_newuserdatauv(L, sizeof(lease), 1) = (lease){release, context};
    lua_pushvalue(L, -2);
    lua_setiuservalue(L, -2, 1);
    lua_pushcfunction(L, end_lease);
    pl_set_metafield(L, "__gc");
    lua_setiuservalue(L, -2, 1);
    return array;
}

static void detach(lua_State *L, int index) {
    pl_args args = {L, "parlab_detach"};
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    pl_check_view(args, index, "the value");
    if (!pl_is_borrowed(L, index) || lua_getiuservalue(L, index, 1) != LUA_TUSERDATA)
        pl_raise(args, "the array does not wrap a buffer of the host's");
    if (pl_test_view(L, -1) != NULL)
        pl_raise(args, "this is a view: detach the array that wraps the buffer");
    end_lease(L);
    lua_pop(L, 1);
}

static void list_kernel(lua_State *L, const pl_kernel *kernel) {
    lua_getfield(L, LUA_REGISTRYINDEX, CORE);
    lua_getfield(L, -1, "kernels");
    pl_list_kernel(L, kernel);
    lua_pop(L, 2);
}

static void add_workload(lua_State *L, const parlab_workload *workload, size_t size) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    list_kernel(L, pl_add_workload(L, workload, size));
}

static void add_kernel(lua_State *L, const parlab_kernel *kernel, size_t size) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    list_kernel(L, pl_add_hosted(L, kernel, size));
}

void pl_serve_host(lua_State *L) {
    static const parlab_api api = {
        sizeof api, check_array, push_array, detach, add_workload, add_kernel,
    };
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, CORE);
    lua_pushlightuserdata(L, (void *)&api);
    lua_setfield(L, LUA_REGISTRYINDEX, PARLAB_API_KEY);
}
