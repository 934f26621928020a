/* Work stealing (Blumofe and Leiserson, 1999), played out with steals that cost nothing. A worker
 * puts the tasks that it makes ready on its own deque and takes the newest. One whose deque is
 * empty takes the oldest of a random worker that has some. */
#include "base/heap.h"
#include "base/random.h"
#include "dag/schedulers.h"

typedef struct {
    int32_t older, newer;
} neighbours;

typedef struct {
    const pl_problem *problem;
    pl_schedule *schedule;
    int32_t *waiting;
    neighbours *links; /* each deque is a ring through its tasks and the node tasks + worker */
    int32_t *victims, *victim_place, victim_count; /* the workers whose deques have tasks */
    int32_t *idle, idle_count;
    pl_heap running;
} simulation;

static int32_t anchor_of(const simulation *self, int32_t worker) {
    return self->problem->graph->tasks + worker;
}

static bool has_tasks(const simulation *self, int32_t worker) {
    return self->links[anchor_of(self, worker)].older != anchor_of(self, worker);
}

static void put(simulation *self, int32_t worker, pl_task task) {
    if (!has_tasks(self, worker)) {
        self->victim_place[worker] = self->victim_count;
        self->victims[self->victim_count++] = worker;
    }
    int32_t anchor = anchor_of(self, worker), newest = self->links[anchor].older;
    self->links[task] = (neighbours){newest, anchor};
    self->links[newest].newer = self->links[anchor].older = task;
}

static void start_task(simulation *self, int32_t worker, int32_t owner, double now) {
    neighbours ends = self->links[anchor_of(self, owner)];
    pl_task task = worker == owner ? ends.older : ends.newer;
    self->links[self->links[task].older].newer = self->links[task].newer;
    self->links[self->links[task].newer].older = self->links[task].older;
    if (!has_tasks(self, owner)) {
        int32_t last = self->victims[--self->victim_count];
        self->victim_place[last] = self->victim_place[owner];
        self->victims[self->victim_place[owner]] = last;
    }
    double start =
        pl_larger(now, pl_inputs_ready(self->problem->graph, self->schedule, task, worker));
    pl_place(self->schedule, task, worker, start, pl_cost_on(self->problem, task, worker));
    pl_heap_push(&self->running, self->schedule->finish[task], task);
}

static void go_on(simulation *self, int32_t worker, double now) {
    if (has_tasks(self, worker))
        start_task(self, worker, worker, now);
    else
        self->idle[self->idle_count++] = worker;
}

pl_status pl_schedule_stealing(const pl_problem *problem, pl_schedule *schedule) {
    const pl_graph *graph = problem->graph;
    if (pl_is_limited(problem))
        return PL_INVALID;
    PL_ARENA(arena);
    simulation self = {
        problem,
        schedule,
        pl_count_parents(graph, &arena),
        PL_TAKE(&arena, (int64_t)graph->tasks + problem->p, neighbours),
        .victims = PL_TAKE(&arena, problem->p, int32_t),
        .victim_place = PL_TAKE(&arena, problem->p, int32_t),
        .idle = PL_TAKE(&arena, problem->p, int32_t),
        .running.entries = PL_TAKE(&arena, problem->p, pl_keyed),
    };
    if (arena.failed)
        return PL_NO_MEMORY;
    for (int32_t worker = 0; worker < problem->p; worker++)
        self.links[anchor_of(&self, worker)] =
            (neighbours){anchor_of(&self, worker), anchor_of(&self, worker)};
    for (pl_task t = graph->tasks - 1; t >= 0; t--)
        if (self.waiting[t] == 0)
            put(&self, 0, t);
    for (int32_t worker = problem->p - 1; worker >= 0; worker--)
        go_on(&self, worker, 0);
    pl_dice dice = {pl_random_stream(problem->seed), 0};
    double now = 0;
    for (int32_t finished = 0; finished < graph->tasks; finished++) {
        if (pl_stops_at(problem, finished))
            return PL_STOPPED;
        while (self.idle_count > 0 && self.victim_count > 0)
            start_task(&self, self.idle[--self.idle_count],
                       self.victims[pl_roll(&dice, self.victim_count)], now);
        pl_task task = pl_heap_pop(&self.running).item;
        now = schedule->finish[task];
        PL_EACH_LINK (link, graph->next, task)
            if (--self.waiting[graph->next.task[link]] == 0)
                put(&self, schedule->worker[task], graph->next.task[link]);
        go_on(&self, schedule->worker[task], now);
    }
    return PL_OK;
}
