/* A list of strings, numbers and booleans that is not packed into the job. Workers copy a batch at
 * a time from the caller's state, so a long list costs neither serial time nor memory. */
#ifndef PL_WORKERS_LENT_H
#define PL_WORKERS_LENT_H

#include <lua.h>

/* can_lend(table) says whether it is such a list, with no other keys. */
int pl_can_lend(lua_State *L);

/* In a worker: borrow(first, last) gives a list of the items from `first` on. It has at least one,
 * and may end before `last`. */
int pl_borrow(lua_State *L);

#endif
