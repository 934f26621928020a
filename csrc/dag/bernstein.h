/* The edges that keep a program's meaning when its tasks run in parallel (Bernstein, 1966): a task
 * follows each earlier one that writes what it reads or writes, or that reads what it writes. */
#ifndef PL_DAG_BERNSTEIN_H
#define PL_DAG_BERNSTEIN_H

#include "base/view.h"
#include "dag/graph.h"

typedef struct {
    pl_view view;
    pl_task task;
    bool writes;
} pl_access;

typedef struct {
    pl_task *from, *to;
    int64_t room, count; /* only so many of the edges are stored */
} pl_derived_edges;

/* The accesses are in the order of their tasks, and so are the edges' ends. No edge repeats, and
 * most of those that others imply are left out. */
pl_status pl_derive_edges(const pl_access *accesses, int32_t count, const pl_stop *stop,
                          pl_derived_edges *edges);

#endif
