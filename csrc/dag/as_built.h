/* A build's time in the order of its own tools, by simulating them.
 *
 * A build is a tree of runs: of make, of ninja, or of a script or a recipe that starts these. Each
 * run has targets. One with a command, or that calls another run, holds a job slot meanwhile. */
#ifndef PL_DAG_AS_BUILT_H
#define PL_DAG_AS_BUILT_H

#include <stdint.h>

#include "base/status.h"
#include "base/stop.h"

typedef enum {
    PL_BY_RANK,       /* Ninja 1.11: the ready target that is first in the manifest */
    PL_BY_DEPTH,      /* Ninja 1.12: that with the most commands on a path ahead, then by rank */
    PL_BY_WALK,       /* Make 4.3: it walks down from its goals, and then waits for a job to end */
    PL_BY_EAGER_WALK, /* Make 4.4: it does not wait if a job has ended during the walk */
} pl_tool_order;

typedef struct {
    int32_t order;
    int32_t end;       /* its targets follow those of the run before. The last is its goal */
    int32_t jobserver; /* the run whose slots it shares, which may be itself */
    int32_t jobs;      /* the slots, if they are its own; 0 for p */
} pl_tool_run;

typedef struct {
    double cost; /* seconds on a free machine; negative without a command */
    double lead; /* the first part of the cost, in which the tool can start nothing else */
    double load; /* the processors that it keeps busy */
    int32_t end; /* its prerequisites follow those of the target before */
    int32_t rank;
    int32_t pool, calls; /* or -1. The target that calls a run has a cost of 0 */
} pl_target;

typedef struct {
    int32_t run_count, target_count, pool_count;
    const pl_tool_run *runs; /* the last is the outermost */
    const pl_target *targets;
    const int32_t *prerequisites; /* earlier targets of the same run, in the tool's order */
    const int32_t *depths;        /* of the pools, each of which is for one run */
} pl_build;

/* With -j p on p processors. Its time is that of make's walks, or else O(e + n log n). */
pl_status pl_time_as_built(const pl_build *build, int32_t p, pl_stop stop, double *time);

#endif
