/* Spans of running, in bounded room. When it is full the resolution doubles, and neighbours merge.
 */
#ifndef PL_PROFILE_TIMELINE_H
#define PL_PROFILE_TIMELINE_H

#include "trace/events.h"

enum { PL_MOST_SPANS = 16384 };

typedef struct {
    int thread, place;
    double start, finish;
    double running;
    double lead; /* of its place over the others, as in Boyer and Moore's majority vote */
} pl_running_span;

typedef struct {
    int count;
    double resolution;
    int latest[PL_MOST_THREADS]; /* an index plus one */
    pl_running_span spans[PL_MOST_SPANS];
} pl_running_spans;

/* A thread's spans must come in order. */
void pl_add_running(pl_running_spans *timeline, int thread, int place, double start, double finish);

/* Sorts by thread and start, and merges what it can. */
void pl_compact_spans(pl_running_spans *timeline);

#endif
