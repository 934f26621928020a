/* Each resource's use is a step function, in a sorted array. That keeps only its latest steps, and
 * counts the time before them as full, so that no operation takes longer in a larger graph. */
#include "dag/usage.h"

#include <string.h>

enum { LEAST_ROOM = 512 };

typedef struct {
    double time, used; /* until the next step; the last one has nothing in use */
} step;

typedef struct pl_step_function {
    step *steps;
    int64_t count, room;
    double capacity;
} step_function;

static step_function take_steps(pl_arena *arena, int32_t tasks, int32_t p, double capacity) {
    int64_t room = pl_min(2 * (int64_t)tasks + 1, LEAST_ROOM + 8 * (int64_t)p);
    return (step_function){PL_TAKE(arena, room, step), 1, room, capacity};
}

pl_usage pl_take_usage(pl_arena *arena, const pl_problem *problem) {
    const pl_graph *graph = problem->graph;
    const pl_resources *resources = graph->resources;
    step_function *all = PL_TAKE(arena, 2 + resources->pool_count, step_function);
    if (arena->failed)
        return (pl_usage){0};
    pl_usage self = {graph, all, all + 1, all + 2};
    if (resources->most_cores > 1)
        *self.cores = take_steps(arena, graph->tasks, problem->p, problem->p);
    if (pl_is_short_of_memory(problem))
        *self.memory = take_steps(arena, graph->tasks, problem->p, pl_memory_capacity(problem));
    for (int32_t i = 0; i < resources->pool_count; i++) {
        pl_task_pool pool = resources->pools[i];
        if (pool.depth < pl_min(pool.tasks, problem->p))
            self.pools[i] = take_steps(arena, pool.tasks, pool.depth, pool.depth);
    }
    return self;
}

/* The last step that starts by that time, or else the first. */
static int64_t step_at(const step_function *self, double time) {
    int64_t first = 0;
    for (int64_t end = self->count; end - first > 1;) {
        int64_t middle = (first + end) / 2;
        if (self->steps[middle].time <= time)
            first = middle;
        else
            end = middle;
    }
    return first;
}

static double first_fit(const step_function *self, double amount, double ready, double cost) {
    if (self->steps == NULL || amount == 0)
        return ready;
    const step *steps = self->steps;
    double start = pl_larger(ready, steps[0].time);
    for (int64_t i = step_at(self, start); i + 1 < self->count && steps[i].time < start + cost; i++)
        if (steps[i].used + amount > self->capacity)
            start = steps[i + 1].time;
    return start;
}

double pl_find_room(const pl_usage *self, pl_task task, double ready, double cost) {
    pl_needs needs = pl_needs_of(self->graph, task);
    for (double tried = -1; cost > 0 && ready > tried;) {
        tried = ready;
        ready = first_fit(&self->pools[needs.pool], 1, ready, cost);
        ready = first_fit(self->memory, needs.memory, ready, cost);
        ready = first_fit(self->cores, needs.cores, ready, cost);
    }
    return ready;
}

/* Makes a step start at that time, and returns it. A time before all steps gives the first. */
static int64_t split(step_function *self, double time) {
    int64_t at = step_at(self, time);
    if (self->steps[at].time >= time)
        return at;
    memmove(&self->steps[at + 1], &self->steps[at], (size_t)(self->count++ - at) * sizeof(step));
    self->steps[at + 1].time = time;
    return at + 1;
}

static void use(step_function *self, double amount, double start, double finish) {
    if (self->steps == NULL || amount == 0)
        return;
    if (self->count + 2 > self->room) {
        int64_t dropped = self->count / 4;
        self->count -= dropped;
        memmove(self->steps, self->steps + dropped, (size_t)self->count * sizeof(step));
    }
    int64_t first = split(self, start), end = split(self, finish);
    for (int64_t i = first; i < end; i++)
        self->steps[i].used += amount;
}

void pl_use_room(const pl_usage *self, pl_task task, double start, double cost) {
    pl_needs needs = pl_needs_of(self->graph, task);
    if (cost == 0)
        return;
    use(&self->pools[needs.pool], 1, start, start + cost);
    use(self->memory, needs.memory, start, start + cost);
    use(self->cores, needs.cores, start, start + cost);
}
