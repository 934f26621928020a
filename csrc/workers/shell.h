/* os.execute and io.popen for workers: Ctrl-C ends the call, and the commands with it. Each has
 * Lua's own as its upvalue. */
#ifndef PL_BIND_PARALLEL_SHELL_H
#define PL_BIND_PARALLEL_SHELL_H

#include <lua.h>

int pl_execute_in_worker(lua_State *L);
int pl_popen_in_worker(lua_State *L);

#endif
