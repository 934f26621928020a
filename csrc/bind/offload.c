#include "bind/offload.h"

#include <string.h>

#include "bind/doom.h"
#include "lua/team.h"

static bool is_device_array(lua_State *L, int index) {
    return luaL_testudata(L, index, PL_DEVICE_ARRAY_METATABLE) != NULL;
}

/* Pushes the first device array among the inputs and the option `out`, or nil. */
static void push_device_array(lua_State *L, int first, int options) {
    for (int index = first; index < options; index++) {
        if (is_device_array(L, index)) {
            lua_pushvalue(L, index);
            return;
        }
    }
    if (pl_push_option(L, options, "out") != LUA_TNIL && !is_device_array(L, -1)) {
        lua_pop(L, 1);
        lua_pushnil(L);
    }
}

static int options_index(const pl_call *call, int first) {
    return first + (call->kernel->inputs[1] != NULL ? 2 : 1);
}

/* Every call pays for this, so it looks for device arrays only among inputs that are no arrays. */
bool pl_is_offloaded(lua_State *L, int first, const pl_call *call) {
    bool names_opencl = pl_push_option(L, options_index(call, first), "backend") == LUA_TSTRING &&
                        strcmp(lua_tostring(L, -1), "opencl") == 0;
    lua_pop(L, 1);
    for (int i = 0; call->kernel->inputs[i] != NULL; i++)
        if (call->job.in[i] == NULL && is_device_array(L, first + i))
            return true;
    return names_opencl;
}

void pl_check_offloaded_call(pl_args args, int first, pl_call *call) {
    lua_State *L = args.L;
    int options = options_index(call, first);
    if (lua_gettop(L) < options)
        lua_settop(L, options);
    call->job.workspace = pl_push_workspace(L);
    push_device_array(L, first, options);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "parlab.opencl.offload");
    lua_call(L, 1, 1);
    lua_pushstring(L, args.function);
    pl_push_option(L, options, "device");
    lua_pushvalue(L, -4);
    lua_call(L, 3, 2);
    call->team.p = 1;
    call->team.stop = pl_watch_for_interrupt(L, &call->watch);
    call->job.team = &call->team;
    if (lua_islightuserdata(L, -2))
        (*(const pl_offload_checker *)lua_touserdata(L, -2))(args, first, options, call);
    else
        pl_doom_call(L, call, luaL_checkstring(L, -1));
}
