/* The state of a greedy schedule at one moment: the tasks that are ready, and the workers, places
 * and memory that are free. Simulations and real runs share it. */
#ifndef PL_DAG_DISPATCH_H
#define PL_DAG_DISPATCH_H

#include "base/heap.h"
#include "dag/problem.h"

typedef struct {
    const pl_problem *problem;
    int32_t ready_count;
    pl_heap heap;                /* of the ready tasks, if a worker is all that they wait for */
    struct pl_ready_tasks *tree; /* or else this */
    int32_t *leaf;               /* of each task in the tree */

    int32_t *idle, idle_count;
    int32_t *idle_place; /* of each worker in `idle`; negative if it is busy */
    int32_t *taken;      /* of each pool's places */
    double memory;       /* in use */
} pl_dispatch;

/* All the workers are idle. Each task must fit when nothing else runs. */
pl_dispatch pl_take_dispatch(pl_arena *arena, const pl_problem *problem);

void pl_add_ready(pl_dispatch *self, double key, pl_task task);

/* The task for an idle worker: the ready one with the least key that fits. Without one, PL_NO_TASK
 * at infinity. */
pl_keyed pl_first_to_start(const pl_dispatch *self);

/* That task takes what it needs, and its workers are noted in the list `workers`. The first is
 * `preferred` if that is idle, and otherwise the latest to become so. */
void pl_claim(pl_dispatch *self, pl_task task, int32_t preferred, int32_t *workers);

void pl_release(pl_dispatch *self, pl_task task, const int32_t *workers);

#endif
