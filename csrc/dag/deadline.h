/* Proofs that communication keeps every schedule from meeting a deadline. */
#ifndef PL_DAG_DEADLINE_H
#define PL_DAG_DEADLINE_H

#include "dag/graph.h"

typedef struct {
    const pl_graph *graph; /* with delays */
    const double *cost, *head, *tail;
    pl_stop stop;
} pl_windows;

/* Sets `refuted` if it finds such a proof. It takes its steps from `steps`, and gives up when they
 * run out. */
pl_status pl_refute_deadline(const pl_windows *windows, double deadline, double *steps,
                             bool *refuted);

#endif
