/* Host arrays in pinned memory. */
#include "opencl/pinned.h"

#include <string.h>

#include "bind/opencl/bind.h"
#include "lua/array.h"
#include "lua/results.h"

/* The memory's owner and its array are each other's user value. */
#define METATABLE "parlab.pinned_memory"

static int release(lua_State *L) {
    if (lua_getiuservalue(L, 1, 1) != LUA_TNIL)
        pl_detach_array(L, lua_gettop(L)); /* another finalizer may still reach it */
    pl_cl_unpin(lua_touserdata(L, 1));
    return 0;
}

/* pinned(shape, dtype, device) */
static int pinned(lua_State *L) {
    pl_args args = {L, "device:pinned"};
    pl_cl_device *device = pl_cl_to_device(args, 3);
    parlab_array layout = pl_check_layout(args);
    if (device->limits.shares_memory) {
        const parlab_array *ordinary = pl_push_array(args, layout);
        memset(ordinary->data, 0, pl_array_bytes(ordinary));
        return 1;
    }
    double bytes = (double)layout.rows * (double)layout.cols * (double)pl_dtype_size(layout.dtype);
    pl_cl_make_room(L, device, 0);
    pl_cl_pinned *owner = lua_newuserdatauv(L, sizeof *owner, 1);
    *owner = (pl_cl_pinned){0};
    luaL_setmetatable(L, METATABLE);
    pl_error error;
    if (pl_cl_pin(device, bytes, owner, &error) != PL_OK)
        return pl_push_failure(L, &error);
    layout.data = memset(owner->data, 0, owner->bytes);
    pl_push_borrowed(L, pl_whole_view(layout));
    lua_pushvalue(L, -2);
    lua_setiuservalue(L, -2, 1);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, -3, 1);
    return 1;
}

void pl_cl_open_pinned(lua_State *L) {
    static const luaL_Reg metamethods[] = {{"__gc", release}, {NULL, NULL}};
    pl_cl_register_type(L, METATABLE, metamethods, NULL);
    lua_pushcfunction(L, pinned);
    lua_setfield(L, -2, "pinned");
}
