#ifndef HOST_H
#define HOST_H

#include <lauxlib.h>
#include <lualib.h>

/* Sets, in the table at the top, the functions that use parlab.h. */
void add_parlab_functions(lua_State *L);

/* add_kernel(name, args) adds that one of kernels.c, with other `args` if they are given. */
int add_kernel(lua_State *L);

int luaopen_axpy(lua_State *L);

#endif
