/* Each resource is turned into workers and pieces that are no harder to schedule than the tasks.
 *
 * - A task of k cores is k pieces. A pool of depth d is d workers for its own tasks.
 * - A resource is one worker, on which a task that needs the share x of it takes x times its cost.
 * - It is also q workers, for any q, on which that task is ceil((q + 1) x) - 1 pieces: tasks that
 *   fit together then have at most q pieces. For q = 1, that says that the tasks which need more
 *   than half of it run one after another. */
#include "dag/capacity.h"

#include <math.h>
#include <stdlib.h>

enum { FEW_WORKERS = 3, PACKINGS_PER_RESOURCE = FEW_WORKERS + 2 };

pl_capacity pl_take_capacity(pl_arena *arena, const pl_problem *problem) {
    const pl_graph *graph = problem->graph;
    int32_t room =
        pl_total_cores(graph) + (pl_is_limited(problem) ? FEW_WORKERS * graph->tasks : 0);
    return (pl_capacity){problem, PL_TAKE(arena, graph->tasks, pl_demand),
                         .packing = pl_take_packing(arena, room, problem->p), .room = room};
}

double pl_pieces_per_task(const pl_problem *problem) {
    const pl_graph *graph = problem->graph;
    if (!pl_is_limited(problem))
        return 1;
    int shared = (pl_most_cores(graph) > 1) + pl_is_short_of_memory(problem);
    return (double)pl_total_cores(graph) / graph->tasks + 1 + shared * PACKINGS_PER_RESOURCE;
}

/* A bound on fewer pieces holds too, so those without room are left out. */
static void add_pieces(pl_capacity *self, pl_piece piece, int32_t count) {
    for (int32_t i = 0; i < count && self->packing.count < self->room; i++)
        self->packing.pieces[self->packing.count++] = piece;
}

static double pack(pl_capacity *self, int32_t workers, double steps) {
    self->packing.p = workers;
    double bound = workers <= self->problem->p ? pl_packing_bound(&self->packing, steps) : 0;
    self->packing.count = 0;
    return bound;
}

typedef double amount_needed(const pl_demand *demand);

static double cores_needed(const pl_demand *demand) {
    return demand->needs.cores;
}

static double memory_needed(const pl_demand *demand) {
    return demand->piece.cost > 0 ? demand->needs.memory : 0;
}

static double as_workers(pl_capacity *self, amount_needed *amount, double capacity, double workers,
                         double steps) {
    if (workers >= self->problem->p)
        return 0;
    for (const pl_demand *each = self->demands; each < self->demands + self->count; each++)
        add_pieces(self, each->piece, (int32_t)ceil((workers + 1) * amount(each) / capacity) - 1);
    return pack(self, (int32_t)workers, steps);
}

static double shared_bound(pl_capacity *self, amount_needed *amount, double capacity,
                           double steps) {
    double most = 0;
    for (const pl_demand *each = self->demands; each < self->demands + self->count; each++) {
        pl_piece piece = each->piece;
        piece.cost *= amount(each) / capacity;
        add_pieces(self, piece, piece.cost > 0);
        most = pl_larger(most, amount(each));
    }
    double bound = pack(self, 1, steps);
    for (int workers = 1; workers <= FEW_WORKERS; workers++)
        bound = fmax(bound, as_workers(self, amount, capacity, workers, steps));
    if (most > 0 && capacity / most > FEW_WORKERS + 1)
        bound = fmax(bound, as_workers(self, amount, capacity, floor(capacity / most), steps));
    return bound;
}

static int by_pool(const void *a, const void *b) {
    return ((const pl_demand *)a)->needs.pool - ((const pl_demand *)b)->needs.pool;
}

static double pools_bound(pl_capacity *self, double steps) {
    const pl_task_pool *pools = self->problem->graph->resources->pools;
    qsort(self->demands, (size_t)self->count, sizeof *self->demands, by_pool);
    double bound = 0;
    for (int32_t i = 0; i < self->count; i++) {
        const pl_demand *each = &self->demands[i];
        add_pieces(self, each->piece, each->piece.cost > 0);
        if (i + 1 == self->count || each[1].needs.pool != each->needs.pool) {
            double share = (double)self->packing.count / self->count;
            bound = fmax(bound, pack(self, pools[each->needs.pool].depth, share * steps));
        }
    }
    return bound;
}

double pl_capacity_bound(pl_capacity *self, double steps) {
    const pl_problem *problem = self->problem;
    steps /= pl_pieces_per_task(problem);
    for (int32_t i = 0; i < self->count; i++)
        add_pieces(self, self->demands[i].piece, self->demands[i].needs.cores);
    double bound = pack(self, problem->p, steps);
    if (pl_most_cores(problem->graph) > 1)
        bound = fmax(bound, shared_bound(self, cores_needed, problem->p, steps));
    if (pl_is_short_of_memory(problem))
        bound = fmax(bound, shared_bound(self, memory_needed, pl_memory_capacity(problem), steps));
    if (pl_is_limited(problem))
        bound = fmax(bound, pools_bound(self, steps));
    self->count = 0;
    return bound;
}
