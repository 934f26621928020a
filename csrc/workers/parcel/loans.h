/* What the states of one parallel call share without a copy. Each has a table of loans that leads
 * from an address to its own value for it, and back. The lender has the real thing; a borrower
 * has a view, which is emptied when the call ends. */
#ifndef PL_BIND_PARCEL_LOANS_H
#define PL_BIND_PARCEL_LOANS_H

#include <stdbool.h>

#include <lua.h>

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

#endif
