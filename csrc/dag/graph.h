/* A task graph that no longer changes: its edges in both directions, and a topological order.
 *
 * The functions of this folder fail only with PL_NO_MEMORY or PL_STOPPED, which need no message,
 * unless they say otherwise. None recurses as deep as a graph is. */
#ifndef PL_DAG_GRAPH_H
#define PL_DAG_GRAPH_H

#include "base/arena.h"
#include "base/status.h"
#include "base/stop.h"

typedef int32_t pl_task; /* from 0 */

enum { PL_NO_TASK = -1, PL_MOST_TASKS = 1 << 26, PL_MOST_EDGES = 1 << 29 };

/* The neighbours of task t are task[first[t]] to task[first[t + 1] - 1]. */
typedef struct {
    int32_t *first;
    pl_task *task;
    double *delay; /* of each edge whose ends run on different workers; NULL if there is none */
} pl_links;

#define PL_EACH_LINK(link, links, of)                                                              \
    for (int32_t link = (links).first[of]; (link) < (links).first[(of) + 1]; (link)++)

static inline int32_t pl_degree(const pl_links *links, pl_task task) {
    return links->first[task + 1] - links->first[task];
}

static inline double pl_delay(const pl_links *links, int32_t link) {
    return links->delay != NULL ? links->delay[link] : 0;
}

typedef struct {
    int32_t tasks, edges;
    int32_t processors; /* that each task has a cost for; 0 if it has one for all */
    double *cost;       /* the least of them */
    double *costs;      /* tasks x processors */
    pl_links next, previous;
    const struct pl_resources *resources; /* NULL if each task needs one worker and no more */
    pl_task *order;
    bool reversed; /* `order` then runs against the edges */
} pl_graph;

/* The task at a position of the topological order. */
static inline pl_task pl_task_at(const pl_graph *graph, int32_t position) {
    return graph->order[graph->reversed ? graph->tasks - 1 - position : position];
}

/* A view with every edge turned round, so that one function serves both directions. */
static inline pl_graph pl_reverse(const pl_graph *graph) {
    pl_graph view = *graph;
    view.next = graph->previous;
    view.previous = graph->next;
    view.reversed = !graph->reversed;
    return view;
}

typedef struct {
    int32_t count;
    const pl_task *from, *to;
    const double *delay; /* or NULL */
} pl_edges;

/* A graph lies in one block, with its arrays behind it. */
double pl_graph_bytes(int32_t tasks, int32_t processors, const pl_edges *edges);

/* The caller then fills in the costs, and connects it. */
pl_graph *pl_lay_out_graph(void *room, int32_t tasks, int32_t processors, const pl_edges *edges);

/* Repeated edges become one, with the longest delay. PL_INVALID if there is a cycle, whose tasks
 * are then the first `*cycle` of `order`. */
pl_status pl_connect_graph(pl_graph *graph, const pl_edges *edges, int32_t *cycle);

#endif
