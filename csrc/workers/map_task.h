/* The steps of a MapReduce map task, as methods of its worker's groups (see groups.h). */
#ifndef PL_WORKERS_MAP_TASK_H
#define PL_WORKERS_MAP_TASK_H

#include <lua.h>

/* groups:begin() drops what a failed attempt has left. */
int pl_begin_map_task(lua_State *L);

/* groups:finish(split, combine, partition) gives the lists of objects, by partition. */
int pl_finish_map_task(lua_State *L);

/* groups:commit(split) keeps what `finish` has made. It cannot fail halfway. */
int pl_commit_map_task(lua_State *L);

#endif
