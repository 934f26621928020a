/* Repeatable random numbers. A call's seed gives a tree of streams, in which each task has its own
 * by its place in the call. A worker seeds its math.random from that before it starts the task, so
 * it does not matter who runs it, or when. */
#ifndef PL_WORKERS_SEEDS_H
#define PL_WORKERS_SEEDS_H

#include <lua.h>
#include <stdint.h>

/* In a new worker's state, before the caller's library is laid over its own. */
void pl_find_generator(lua_State *L);

/* In a worker: starts the task that is this branch of the stream. Tasks count from 0. */
void pl_seed_task(lua_State *L, uint64_t stream, int64_t branch);

/* As a worker begins: what an earlier call seeded must not repeat in this one. */
void pl_forget_seed(lua_State *L);

/* Adds stream, branch and seed_task to the table at the top. */
void pl_add_seed_functions(lua_State *L);

#endif
