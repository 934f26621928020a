/* Task graphs as Lua values. Tasks and workers count from 1 in Lua. */
#ifndef PL_BIND_GRAPH_H
#define PL_BIND_GRAPH_H

#include "dag/problem.h"
#include "lua/args.h"

/* Each binding takes the name of the user's function, and then the graph. */
const pl_graph *pl_check_graph(lua_State *L, pl_args *args);

/* Raises unless the status is PL_OK. */
void pl_check_graph_status(pl_args args, pl_status status);

/* Pushes a list of the values, each plus `offset`. */
void pl_push_integers(lua_State *L, const int32_t *values, int32_t count, int offset);

/* The limit at that index, or infinity for nil. It raises unless each task fits into that and p. */
double pl_check_memory(pl_args args, int index, const pl_graph *graph, int32_t p);

/* Pushes a userdata that holds a zeroed schedule. */
pl_schedule pl_push_schedule(pl_args args, const pl_graph *graph);

/* The schedule in such a userdata, without its makespan. */
pl_schedule pl_to_schedule(lua_State *L, int index, const pl_graph *graph);

/* Sets the lists worker, start and finish in the table at the top, and any helpers. */
void pl_set_schedule(lua_State *L, const pl_schedule *schedule, const pl_graph *graph);

#endif
