/* Arrays for the results of operators, in the memory of earlier ones that are no longer reachable.
 * Fresh memory takes several times as long to fault in as an operator takes to fill it. */
#ifndef PL_LUA_RECYCLE_H
#define PL_LUA_RECYCLE_H

#include "lua/array.h"

/* As pl_push_array. It may run a full collection, unless the collector is stopped. */
parlab_array *pl_push_recycled_array(pl_args args, parlab_array layout);

#endif
