/* A Lua function for each worker, each range or each item. */
#ifndef PL_WORKERS_PATTERNS_H
#define PL_WORKERS_PATTERNS_H

#include <lua.h>

#include "partition/deal.h"

/* From (fn, pattern, { p, scratch, profile, stream }, body, partition, items, combine, lost) it
 * gives the results by worker, by item, or by the first item of their range; and the first failure.
 * The partition starts at 1, and `deal` is its own, or NULL for spmd. */
int pl_run_pattern(lua_State *L, const pl_deal *deal);

#endif
