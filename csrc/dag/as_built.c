#include "dag/as_built.h"

#include <math.h>

#include "base/arena.h"
#include "base/heap.h"

enum { NONE = -1 };

typedef struct {
    enum { WAITING, RUNNING, DONE } state;
    int32_t run;
    /* For a walk. Its stack is the chain of `walked_from`. */
    int32_t walk, walked_from, next_prerequisite;
    bool is_held_up;
    /* For a queue. */
    int32_t missing, first_use;
    double key;
} target_state;

typedef struct {
    int32_t target, next;
} use;

typedef struct {
    int32_t caller, running;
    int32_t spare_slots, first_in_line, last_in_line; /* of its jobserver, if it has one */
    int32_t next_in_line;
    bool is_in_line, is_awake, has_ended;
    int32_t walks, at; /* the target that the walk has reached */
    bool has_news;     /* a job has ended that calls for another walk */
    pl_heap ready;
    double busy_until; /* with the leads of its jobs, on the clock of `progress` */
} run_state;

typedef struct {
    int32_t room;
    pl_heap delayed;
} pool_state;

/* While the jobs want more than p processors, all slow down alike. `progress` is the clock of their
 * costs, which then falls behind `time`. */
typedef struct {
    const pl_build *build;
    target_state *targets;
    run_state *runs;
    pool_state *pools;
    use *uses;
    pl_heap finishing;
    int32_t *awake, awake_count; /* the runs that may be able to go on */
    double time, progress, load;
} simulation;

static int32_t first_target(const pl_build *build, int32_t run) {
    return run > 0 ? build->runs[run - 1].end : 0;
}

static int32_t first_prerequisite(const pl_build *build, int32_t target) {
    return target > 0 ? build->targets[target - 1].end : 0;
}

static bool is_job(const simulation *self, int32_t target) {
    return self->build->targets[target].cost >= 0;
}

static bool walks(const simulation *self, int32_t run) {
    return self->build->runs[run].order >= PL_BY_WALK;
}

static void wake(simulation *self, int32_t run) {
    if (!self->runs[run].is_awake)
        self->awake[self->awake_count++] = run;
    self->runs[run].is_awake = true;
}

/* Job slots. A run's first job has the slot of its caller, and each other needs a spare one. */

static run_state *jobserver(simulation *self, int32_t run) {
    return &self->runs[self->build->runs[run].jobserver];
}

/* If it has none, it joins the line of those that wait. */
static bool has_slot(simulation *self, int32_t run) {
    run_state *own = &self->runs[run], *server = jobserver(self, run);
    if (own->running == 0 || server->spare_slots > 0)
        return true;
    if (!own->is_in_line) {
        own->is_in_line = true;
        own->next_in_line = NONE;
        if (server->first_in_line == NONE)
            server->first_in_line = run;
        else
            self->runs[server->last_in_line].next_in_line = run;
        server->last_in_line = run;
    }
    return false;
}

static void offer_spare_slot(simulation *self, run_state *server) {
    int32_t run = server->first_in_line;
    if (run == NONE || server->spare_slots == 0)
        return;
    server->first_in_line = self->runs[run].next_in_line;
    self->runs[run].is_in_line = false;
    wake(self, run);
}

/* Ninja's queue. A ready target takes its place in a pool at once, before it has a job slot. */

static void admit(simulation *self, int32_t pool) {
    pool_state *own = &self->pools[pool];
    for (; own->room > 0 && own->delayed.count > 0; own->room--) {
        pl_keyed first = pl_heap_pop(&own->delayed);
        pl_heap_push(&self->runs[self->targets[first.item].run].ready, first.key, first.item);
    }
}

static void enqueue(simulation *self, int32_t target, bool admits) {
    const target_state *own = &self->targets[target];
    int32_t pool = self->build->targets[target].pool;
    pl_heap *queue = pool == NONE ? &self->runs[own->run].ready : &self->pools[pool].delayed;
    pl_heap_push(queue, own->key, target);
    if (pool != NONE && admits)
        admit(self, pool);
}

static void start_queue(simulation *self, int32_t run) {
    const pl_build *build = self->build;
    int32_t first = first_target(build, run), end = build->runs[run].end;
    for (int32_t target = first; target < end; target++)
        if (self->targets[target].missing == 0)
            enqueue(self, target, build->runs[run].order == PL_BY_RANK);
    for (int32_t target = first; target < end; target++)
        if (build->targets[target].pool != NONE)
            admit(self, build->targets[target].pool);
}

static void complete(simulation *self, int32_t target) {
    self->targets[target].state = DONE;
    if (walks(self, self->targets[target].run))
        return;
    int32_t pool = self->build->targets[target].pool;
    if (pool != NONE) {
        self->pools[pool].room++;
        admit(self, pool);
    }
    for (int32_t i = self->targets[target].first_use; i != NONE; i = self->uses[i].next)
        if (--self->targets[self->uses[i].target].missing == 0)
            enqueue(self, self->uses[i].target, true);
}

static void start_run(simulation *self, int32_t run, int32_t caller) {
    self->runs[run].caller = caller;
    if (!walks(self, run))
        start_queue(self, run);
    wake(self, run);
}

static void start_target(simulation *self, int32_t target) {
    const pl_target *given = &self->build->targets[target];
    int32_t run = self->targets[target].run;
    if (!is_job(self, target)) {
        complete(self, target);
        return;
    }
    self->targets[target].state = RUNNING;
    if (self->runs[run].running++ > 0)
        jobserver(self, run)->spare_slots--;
    if (given->calls != NONE) {
        start_run(self, given->calls, target);
    } else {
        double start = fmax(self->progress, self->runs[run].busy_until);
        self->runs[run].busy_until = start + given->lead;
        self->load += given->load;
        pl_heap_push(&self->finishing, start + given->cost, target);
    }
}

static void finish_job(simulation *self, int32_t target) {
    int32_t run = self->targets[target].run;
    if (--self->runs[run].running > 0)
        jobserver(self, run)->spare_slots++;
    self->runs[run].has_news = true;
    complete(self, target);
    wake(self, run);
}

static void serve_queue(simulation *self, int32_t run) {
    pl_heap *ready = &self->runs[run].ready;
    while (ready->count > 0 && has_slot(self, run))
        start_target(self, pl_heap_pop(ready).item);
}

/* Make's walk, depth first. It stands still at a target that is ready until there is a slot, and
 * does not go back for one that becomes ready behind it. */

static void descend(simulation *self, run_state *run, int32_t target) {
    target_state *own = &self->targets[target];
    own->walk = run->walks;
    own->walked_from = run->at;
    own->next_prerequisite = first_prerequisite(self->build, target);
    own->is_held_up = false;
    run->at = target;
}

/* Returns whether the walk has come to its end. */
static bool continue_walk(simulation *self, int32_t run) {
    run_state *own = &self->runs[run];
    while (own->at != NONE) {
        target_state *at = &self->targets[own->at];
        if (at->next_prerequisite < self->build->targets[own->at].end) {
            int32_t next = self->build->prerequisites[at->next_prerequisite];
            if (self->targets[next].state == WAITING && self->targets[next].walk != own->walks) {
                descend(self, own, next);
            } else {
                at->is_held_up |= self->targets[next].state != DONE;
                at->next_prerequisite++;
            }
            continue;
        }
        if (!at->is_held_up) {
            if (is_job(self, own->at) && !has_slot(self, run))
                return false;
            start_target(self, own->at);
        }
        own->at = at->walked_from;
    }
    return true;
}

static void serve_walks(simulation *self, int32_t run) {
    run_state *own = &self->runs[run];
    int32_t goal = self->build->runs[run].end - 1;
    for (;;) {
        if (own->at == NONE) {
            if (self->targets[goal].state != WAITING || !(own->has_news || own->running == 0))
                return;
            own->walks++;
            own->has_news = false;
            descend(self, own, goal);
        }
        if (!continue_walk(self, run))
            return;
        if (self->build->runs[run].order == PL_BY_WALK)
            own->has_news = false;
    }
}

/* The run that has freed a slot has the first claim to it, since it is already on a processor. */
static void settle(simulation *self) {
    while (self->awake_count > 0) {
        int32_t run = self->awake[--self->awake_count];
        run_state *own = &self->runs[run];
        own->is_awake = false;
        (walks(self, run) ? serve_walks : serve_queue)(self, run);
        offer_spare_slot(self, jobserver(self, run));
        if (!own->has_ended && self->targets[self->build->runs[run].end - 1].state == DONE) {
            own->has_ended = true;
            if (own->caller != NONE)
                finish_job(self, own->caller);
        }
    }
}

/* Goes backwards, so that each target has its depth before its prerequisites, and lists its uses
 * in their order. */
static void link_targets(simulation *self) {
    const pl_build *build = self->build;
    for (int32_t target = build->target_count - 1; target >= 0; target--) {
        target_state *own = &self->targets[target];
        double depth = own->key + is_job(self, target);
        for (int32_t i = first_prerequisite(build, target); i < build->targets[target].end; i++) {
            target_state *before = &self->targets[build->prerequisites[i]];
            before->key = fmax(before->key, depth);
            self->uses[i] = (use){target, before->first_use};
            before->first_use = i;
            own->missing++;
        }
        bool counts_depth = build->runs[own->run].order == PL_BY_DEPTH;
        own->key = build->targets[target].rank - (counts_depth ? 0x1p31 * depth : 0);
    }
}

/* A heap reads one entry past its last. */
static pl_heap new_heap(pl_arena *arena, int32_t room) {
    return (pl_heap){PL_TAKE(arena, (int64_t)room + 1, pl_keyed), 0};
}

static bool prepare(simulation *self, int32_t p, pl_arena *arena) {
    const pl_build *build = self->build;
    self->targets = PL_TAKE(arena, build->target_count, target_state);
    self->runs = PL_TAKE(arena, build->run_count, run_state);
    self->pools = PL_TAKE(arena, build->pool_count, pool_state);
    self->uses = PL_TAKE(arena, first_prerequisite(build, build->target_count), use);
    self->awake = PL_TAKE(arena, build->run_count, int32_t);
    self->finishing = new_heap(arena, build->target_count);
    if (arena->failed)
        return false;
    for (int32_t run = 0; run < build->run_count; run++) {
        const pl_tool_run *given = &build->runs[run];
        self->runs[run] =
            (run_state){.spare_slots = (given->jobs > 0 ? given->jobs : p) - 1,
                        .first_in_line = NONE,
                        .at = NONE,
                        .ready = new_heap(arena, given->end - first_target(build, run))};
        for (int32_t target = first_target(build, run); target < given->end; target++) {
            self->targets[target] = (target_state){.run = run, .first_use = NONE};
            if (build->targets[target].pool != NONE)
                self->pools[build->targets[target].pool].room++;
        }
    }
    for (int32_t pool = 0; pool < build->pool_count; pool++) {
        int32_t members = self->pools[pool].room;
        self->pools[pool] = (pool_state){build->depths[pool], new_heap(arena, members)};
    }
    link_targets(self);
    return !arena->failed;
}

pl_status pl_time_as_built(const pl_build *build, int32_t p, pl_stop stop, double *time) {
    PL_ARENA(arena);
    simulation self = {.build = build};
    if (!prepare(&self, p, &arena))
        return PL_NO_MEMORY;
    start_run(&self, build->run_count - 1, NONE);
    for (settle(&self); self.finishing.count > 0; settle(&self)) {
        if (pl_stop_requested(&stop))
            return PL_STOPPED;
        pl_keyed first = pl_heap_pop(&self.finishing);
        self.time += (first.key - self.progress) * fmax(1, self.load / p);
        self.progress = first.key;
        self.load -= build->targets[first.item].load;
        finish_job(&self, first.item);
    }
    *time = self.time;
    return PL_OK;
}
