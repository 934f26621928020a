/* Locks, semaphores, conditions and channels as Lua values. */
#ifndef PL_WORKERS_SYNC_H
#define PL_WORKERS_SYNC_H

#include <lua.h>

/* Sets their constructors and `barrier` in the table at the top. */
void pl_add_sync_functions(lua_State *L);

#endif
