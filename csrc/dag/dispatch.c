/* Under limits, the most urgent task may not fit while others do. The ready tasks are then the
 * leaves of a binary tree, sorted by their needs. Each node knows the most urgent task below it and
 * what all of them need, so a search passes over whole groups that cannot start. It takes
 * O(log tasks) for each such group. */
#include "dag/dispatch.h"

#include <math.h>
#include <stdlib.h>

typedef struct pl_ready_tasks {
    pl_keyed first;
    pl_needs least; /* without cores if there is no task */
} ready_tasks;

enum { ROOT = 1, BUSY = -1 };

static const pl_keyed NONE = {INFINITY, PL_NO_TASK};

typedef struct {
    pl_needs needs;
    pl_task task;
} task_needs;

static int by_needs(const void *a, const void *b) {
    const pl_needs *first = a, *second = b;
    if (first->pool != second->pool)
        return first->pool - second->pool;
    if (first->cores != second->cores)
        return first->cores - second->cores;
    return (first->memory > second->memory) - (first->memory < second->memory);
}

/* Node i has the children 2i and 2i + 1, and the leaves are the nodes from `tasks` on. */
static void plant_tree(pl_dispatch *self, pl_arena *arena) {
    const pl_graph *graph = self->problem->graph;
    self->tree = PL_TAKE(arena, 2 * (int64_t)graph->tasks + 2, ready_tasks);
    self->leaf = PL_TAKE(arena, graph->tasks, int32_t);
    self->taken = PL_TAKE(arena, graph->resources->pool_count, int32_t);
    task_needs *sorted = PL_TAKE(arena, graph->tasks, task_needs);
    if (arena->failed)
        return;
    for (pl_task t = 0; t < graph->tasks; t++)
        sorted[t] = (task_needs){pl_needs_of(graph, t), t};
    qsort(sorted, (size_t)graph->tasks, sizeof *sorted, by_needs);
    for (int32_t i = 0; i < graph->tasks; i++)
        self->leaf[sorted[i].task] = graph->tasks + i;
}

static ready_tasks combine(ready_tasks a, ready_tasks b) {
    if (a.least.cores == 0 || b.least.cores == 0)
        return a.least.cores == 0 ? b : a;
    return (ready_tasks){pl_goes_before(a.first, b.first) ? a.first : b.first,
                         {(int32_t)pl_min(a.least.cores, b.least.cores),
                          a.least.pool == b.least.pool ? a.least.pool : PL_NO_POOL,
                          pl_smaller(a.least.memory, b.least.memory)}};
}

static void set_leaf(pl_dispatch *self, pl_task task, ready_tasks value) {
    self->tree[self->leaf[task]] = value;
    for (int64_t node = self->leaf[task] / 2; node >= ROOT; node /= 2)
        self->tree[node] = combine(self->tree[2 * node], self->tree[2 * node + 1]);
}

static bool fits(const pl_dispatch *self, pl_needs needs) {
    return needs.cores <= self->idle_count &&
           self->taken[needs.pool] < self->problem->graph->resources->pools[needs.pool].depth &&
           self->memory + needs.memory <= pl_memory_capacity(self->problem);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree, which is O(log tasks)
static pl_keyed search(const pl_dispatch *self, int32_t node, pl_keyed best) {
    const ready_tasks *below = &self->tree[node];
    if (below->least.cores == 0 || !pl_goes_before(below->first, best) || !fits(self, below->least))
        return best;
    if (fits(self, pl_needs_of(self->problem->graph, below->first.item)))
        return below->first;
    return search(self, 2 * node + 1, search(self, 2 * node, best));
}

static void make_idle(pl_dispatch *self, int32_t worker) {
    self->idle_place[worker] = self->idle_count;
    self->idle[self->idle_count++] = worker;
}

static void make_busy(pl_dispatch *self, int32_t worker) {
    int32_t last = self->idle[--self->idle_count], place = self->idle_place[worker];
    self->idle[place] = last;
    self->idle_place[last] = place;
    self->idle_place[worker] = BUSY;
}

pl_dispatch pl_take_dispatch(pl_arena *arena, const pl_problem *problem) {
    pl_dispatch self = {problem, .idle = PL_TAKE(arena, problem->p, int32_t),
                        .idle_place = PL_TAKE(arena, problem->p, int32_t)};
    if (pl_is_limited(problem))
        plant_tree(&self, arena);
    else
        self.heap.entries = PL_TAKE(arena, problem->graph->tasks, pl_keyed);
    for (int32_t worker = problem->p - 1; worker >= 0 && !arena->failed; worker--)
        make_idle(&self, worker);
    return self;
}

void pl_add_ready(pl_dispatch *self, double key, pl_task task) {
    self->ready_count++;
    if (self->tree != NULL)
        set_leaf(self, task, (ready_tasks){{key, task}, pl_needs_of(self->problem->graph, task)});
    else
        pl_heap_push(&self->heap, key, task);
}

pl_keyed pl_first_to_start(const pl_dispatch *self) {
    if (self->tree != NULL)
        return search(self, ROOT, NONE);
    return self->ready_count > 0 ? self->heap.entries[0] : NONE;
}

void pl_claim(pl_dispatch *self, pl_task task, int32_t preferred, int32_t *workers) {
    const pl_graph *graph = self->problem->graph;
    pl_needs needs = pl_needs_of(graph, task);
    for (int32_t core = 0; core < needs.cores; core++) {
        bool is_idle = preferred >= 0 && self->idle_place[preferred] != BUSY;
        int32_t worker = is_idle ? preferred : self->idle[self->idle_count - 1];
        workers[pl_worker_index(graph, task, core)] = worker;
        make_busy(self, worker);
    }
    self->ready_count--;
    if (self->tree == NULL) {
        pl_heap_pop(&self->heap);
        return;
    }
    set_leaf(self, task, (ready_tasks){0});
    self->taken[needs.pool]++;
    self->memory += needs.memory;
}

void pl_release(pl_dispatch *self, pl_task task, const int32_t *workers) {
    const pl_graph *graph = self->problem->graph;
    pl_needs needs = pl_needs_of(graph, task);
    for (int32_t core = needs.cores - 1; core >= 0; core--)
        make_idle(self, workers[pl_worker_index(graph, task, core)]);
    if (self->tree == NULL)
        return;
    self->taken[needs.pool]--;
    /* What rounding has left over must not keep the largest task out for ever. */
    self->memory = self->idle_count == self->problem->p ? 0 : self->memory - needs.memory;
}
