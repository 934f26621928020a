/* What the longest paths say about a graph on unlimited workers, in O(edges) or O(edges log tasks).
 * Each task takes its least cost, and communication is free. */
#ifndef PL_DAG_PATHS_H
#define PL_DAG_PATHS_H

#include "dag/graph.h"

/* Times that differ by less than this share differ only by rounding. */
#define PL_ROUNDING 1e-12

/* Drops the last 14 bits that a length up to `longest` has, so that paths which are equal but for
 * rounding tie. */
static inline double pl_coarsen(double length, double longest) {
    double large = longest * 0x1.8p14;
    return (length + large) - large;
}

/* For each task, the longest path that ends before it, with each edge's delay times `delay_weight`.
 * On the reversed graph that is the longest path after it. Returns the longest of all paths. */
double pl_longest_paths(const pl_graph *graph, const double *cost, double delay_weight,
                        double *before);

/* Keys for a heap that gives the task with the longest path ahead of it, itself included. NULL if
 * the arena has failed. */
const double *pl_urgency_keys(const pl_graph *graph, const double *cost, double delay_weight,
                              pl_arena *arena);

/* A longest path, from a task without parents to one without children, given the `after` of
 * pl_longest_paths on the reversed graph. Returns its length. */
int32_t pl_trace_longest_path(const pl_graph *graph, const double *cost, double delay_weight,
                              const double *after, pl_task *path);

/* The caller gives each array room for an entry for each task; the profile's for two. */
typedef struct {
    double work, span;
    double *earliest, *slack;
    double *gain; /* by how much the span would shrink if the task took no time */

    int32_t depth, *level, *level_size;

    int32_t path_length;
    pl_task *critical_path;

    /* When each task starts at its earliest: from each time on, so many cores are busy. */
    int32_t steps, *running;
    double *time;
} pl_analysis;

pl_status pl_analyze(const pl_graph *graph, pl_analysis *self);

#endif
