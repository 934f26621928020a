/* What the states of one parallel call share without a copy: arrays, locks and the like, and files.
 * Each state has a table that leads from an address to its own value for it, and back. The caller
 * has the real thing; a worker has a view, which is emptied when the call ends. */
#ifndef PL_WORKERS_SHARED_H
#define PL_WORKERS_SHARED_H

#include "lua/args.h"
#include "team/sync.h"

typedef struct {
    pl_sync *sync; /* `own`, or that of the state which made it; NULL once that call has ended */
    pl_sync own;
} pl_sync_handle;

/* NULL if the value is none. It needs two free slots, and does not allocate. */
pl_sync_handle *pl_test_sync(lua_State *L, int index);

pl_sync_handle *pl_push_sync(lua_State *L, pl_sync own);
void pl_set_sync_metatable(lua_State *L, pl_sync_kind kind); /* pops it */

typedef enum { PL_SHARED_ARRAY, PL_SHARED_SYNC, PL_SHARED_FILE } pl_shared_kind;

/* Lists the value at `index`. */
void pl_add_shared(lua_State *L, int shared, const void *address, int index);

/* NULL if the value is not listed. */
const void *pl_find_shared(lua_State *L, int shared, int index);

/* Pushes this state's value for the address; a new view if it has none. */
void pl_push_shared(lua_State *L, int shared, pl_shared_kind kind, const void *address);

void pl_push_closed_file(lua_State *L);

/* Neither allocates nor raises. */
void pl_empty_views(lua_State *L, int shared);

/* As lua_next, but it skips to a lock or the like, and returns that in place of a push. */
pl_sync *pl_next_shared_sync(lua_State *L, int shared);

/* Raises if a lock or the like is shared. */
void pl_refuse_shared_sync(pl_args args, int shared);

#endif
