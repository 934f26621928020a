/* How soon a task can have its inputs, whatever runs where. */
#ifndef PL_DAG_ARRIVALS_H
#define PL_DAG_ARRIVALS_H

#include "base/heap.h"
#include "dag/graph.h"

/* What is known about every schedule that is still in question. */
typedef struct {
    const pl_graph *graph; /* with delays */
    const double *cost, *head;
    const pl_task *cluster; /* NULL, or equal for tasks that share a worker */
    const bool *is_cut;     /* NULL, or whether each link to a parent joins two workers */
} pl_knowledge;

typedef struct {
    int32_t reach; /* the most ancestors that are looked at closely */
    double steps;  /* taken so far */
    struct pl_ancestor *ancestors;
    int64_t round;
    pl_heap senders;
    pl_keyed *local;
} pl_arrivals;

pl_arrivals pl_take_arrivals(pl_arena *arena, const pl_graph *graph, int32_t reach);

/* A time before which the task cannot start, given its ancestors' heads; at least its own head. */
double pl_earliest_start(pl_arrivals *self, const pl_knowledge *known, pl_task task);

#endif
