/* A module that a worker is the first to require is loaded in the caller, as plain Lua would do. */
#ifndef PL_BIND_PARALLEL_LOADING_H
#define PL_BIND_PARALLEL_LOADING_H

#include "workers/region.h"

/* On the region's fetcher, where `queue` is the stack index of the job's. If the module changes
 * what the workers have copies of, it leaves its name in the region. */
void pl_load_for_worker(lua_State *L, pl_region *region, const char *name, int queue);

#endif
