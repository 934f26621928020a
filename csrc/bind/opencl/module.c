/* require "parlab.opencl_core": the OpenCL back end. It is a shared object of its own, so that the
 * rest of parlab loads where the OpenCL loader is missing. */
#include "bind/modules.h"
#include "bind/opencl/bind.h"
#include "lua/results.h"

void pl_cl_register_type(lua_State *L, const char *name, const luaL_Reg *metamethods,
                         const luaL_Reg *methods) {
    luaL_newmetatable(L, name);
    pl_set_string(L, "__metatable", name);
    lua_newtable(L);
    if (methods != NULL)
        luaL_setfuncs(L, methods, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, "__index");
    luaL_setfuncs(L, metamethods, 1);
    lua_pop(L, 1);
}

int luaopen_parlab_opencl_core(lua_State *L) {
    luaL_checkversion(L);
    lua_newtable(L);
    pl_cl_open_devices(L);
    pl_cl_open_arrays(L);
    pl_cl_open_pinned(L);
    pl_cl_open_events(L);
    pl_cl_open_kernels(L);
    pl_cl_open_merge(L);
    pl_cl_open_offload(L);
    return 1;
}
