/* Locks, semaphores, conditions and channels as Lua values. */
#ifndef PL_BIND_PARALLEL_SYNC_H
#define PL_BIND_PARALLEL_SYNC_H

#include <lua.h>

#include "team/sync.h"

typedef struct {
    pl_sync *sync; /* `own`, or that of the state which lent it; NULL once that call has ended */
    pl_sync own;
} pl_sync_handle;

/* NULL if the value is none. It needs two free slots, and does not allocate. */
pl_sync_handle *pl_test_sync(lua_State *L, int index);

void pl_push_sync_view(lua_State *L, pl_sync *sync);

/* Sets their constructors and `barrier` in the table at the top. */
void pl_add_sync_functions(lua_State *L);

#endif
