/* The time on p real processors, from a trace and from what real runs on a few showed. O(1).
 *
 * A trace gives the time that the program's structure allows. It cannot see the processors get in
 * each other's way, which makes the same work take longer. docs/tracing.md has the rules. */
#ifndef PL_STATS_PROJECTION_H
#define PL_STATS_PROJECTION_H

#include <stdbool.h>

typedef enum {
    PL_NO_SUSPECT,
    PL_SHARED_LINES,    /* threads write to the same cache lines */
    PL_MEMORY_BUS,      /* they share the memory's bandwidth */
    PL_SHARED_HARDWARE, /* or cores, caches and a power budget */
    PL_SUSPECT_COUNT,
} pl_suspect;

/* NULL for PL_NO_SUSPECT. */
extern const char *const pl_suspect_names[PL_SUSPECT_COUNT];

/* What was not measured is NaN. */
typedef struct {
    double p, time;   /* the largest real run */
    double inflation; /* how many times as long its work took as on one processor */
    double slowdown;  /* of one thread, beside p - 1 others that stream through memory */
    double traffic;   /* bytes a second that one thread brings in from memory */
} pl_contention;

typedef struct {
    double p, time, low, high, work;
} pl_traced;

typedef struct {
    double time, low, high;
    pl_suspect suspect;
    bool is_largest_loss; /* it costs more than all that the trace found */
} pl_projection;

/* Whether the inflation calls for the experiment that gives `slowdown`. */
bool pl_is_inflated(double inflation);

pl_projection pl_project(const pl_traced *trace, const pl_contention *seen);

#endif
