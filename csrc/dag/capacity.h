/* The bound of dag/packing.h on some tasks, for the workers and for every other resource. */
#ifndef PL_DAG_CAPACITY_H
#define PL_DAG_CAPACITY_H

#include "dag/packing.h"
#include "dag/problem.h"

typedef struct {
    pl_piece piece;
    pl_needs needs;
} pl_demand;

typedef struct {
    const pl_problem *problem;
    pl_demand *demands;
    int32_t count;
    pl_packing packing;
    int32_t room; /* of the packing */
} pl_capacity;

pl_capacity pl_take_capacity(pl_arena *arena, const pl_problem *problem);

static inline void pl_add_demand(pl_capacity *self, pl_task task, pl_piece piece) {
    self->demands[self->count++] = (pl_demand){piece, pl_needs_of(self->problem->graph, task)};
}

/* About how many pieces the bound packs for each task. */
double pl_pieces_per_task(const pl_problem *problem);

/* Of the tasks that were added since the last call. */
double pl_capacity_bound(pl_capacity *self, double steps);

#endif
