/* Hyperquicksort (Wagar, 1987), on the largest power of two among the workers. Each sorts a block.
 * Then, for each dimension of the cube, a subcube agrees on a pivot, and partners across that
 * dimension trade keys: one merges those below the pivot, and the other the rest. */
#include <string.h>

#include "kernels/sort/sort.h"

typedef struct {
    parlab_array from, to;
    int64_t *bounds, *next_bounds; /* of each node's keys */
    int64_t *cuts;                 /* where each node's keys reach the pivot */
    int64_t dimension;             /* as a bit */
} cube;

static int64_t key_at(const parlab_array *keys, int64_t i) {
    return pl_array_get(keys, i).integer;
}

/* The median of the subcube's fullest node. */
static int64_t choose_pivot(const cube *self, int64_t first_node) {
    const int64_t *fullest = self->bounds + first_node;
    for (const int64_t *node = fullest; node < self->bounds + first_node + 2 * self->dimension;
         node++)
        fullest = node[1] - node[0] > fullest[1] - fullest[0] ? node : fullest;
    return fullest[1] > fullest[0] ? key_at(&self->from, fullest[0] + (fullest[1] - fullest[0]) / 2)
                                   : 0;
}

/* The keys that `node` gets from `giver`, which is itself or its partner. */
static pl_range share(const cube *self, int64_t node, int64_t giver) {
    return node & self->dimension ? (pl_range){self->cuts[giver], self->bounds[giver + 1]}
                                  : (pl_range){self->bounds[giver], self->cuts[giver]};
}

static void plan_exchange(cube *self, int64_t nodes) {
    for (int64_t node = 0, pivot = 0; node < nodes; node++) {
        pivot = node % (2 * self->dimension) == 0 ? choose_pivot(self, node) : pivot;
        self->cuts[node] = pl_first_not_below(
            &self->from, (pl_range){self->bounds[node], self->bounds[node + 1]}, pivot);
    }
    self->next_bounds[0] = 0;
    for (int64_t node = 0; node < nodes; node++) {
        pl_range own = share(self, node, node), other = share(self, node, node ^ self->dimension);
        self->next_bounds[node + 1] =
            self->next_bounds[node] + (own.end - own.first) + (other.end - other.first);
    }
}

static void merge_shares(void *context, int worker, pl_range nodes) {
    (void)worker;
    cube *self = context;
    for (int64_t node = nodes.first; node < nodes.end; node++) {
        pl_range a = share(self, node, node), b = share(self, node, node ^ self->dimension);
        for (int64_t i = self->next_bounds[node]; i < self->next_bounds[node + 1]; i++) {
            bool takes_a =
                b.first == b.end ||
                (a.first < a.end && key_at(&self->from, a.first) <= key_at(&self->from, b.first));
            pl_array_set_integer(&self->to, i,
                                 key_at(&self->from, takes_a ? a.first++ : b.first++));
        }
    }
}

pl_status pl_hypercube_sort(pl_sorting *sorting, pl_error *error) {
    int64_t nodes = 1;
    while (2 * nodes <= sorting->job->team->p)
        nodes *= 2;
    size_t bytes = pl_array_bytes(&sorting->keys), list = (size_t)nodes + 1;
    pl_status status = pl_workspace_reserve(sorting->job->workspace,
                                            (double)(3 * list * sizeof(int64_t) + bytes), error);
    if (status != PL_OK)
        return status;
    int64_t *room = sorting->job->workspace->data;
    cube self = {sorting->keys, sorting->keys, room, room + list, room + 2 * list, nodes / 2};
    self.to.data = room + 3 * list;
    for (int64_t node = 0; node <= nodes; node++)
        self.bounds[node] = pl_block_range(sorting->keys.length, nodes, node).first;
    status = pl_sort_parts(sorting, self.bounds, nodes, error);
    while (status == PL_OK && self.dimension > 0) {
        plan_exchange(&self, nodes);
        status = pl_team_for(sorting->job->team, nodes, 1, merge_shares, &self, error);
        if (status == PL_OK)
            self = (cube){self.to,     self.from, self.next_bounds,
                          self.bounds, self.cuts, self.dimension / 2};
    }
    if (self.from.data != sorting->keys.data)
        memcpy(sorting->keys.data, self.from.data, bytes);
    return status;
}
