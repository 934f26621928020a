/* An edge whose delay does not fit before the deadline must lie within one worker. Such edges join
 * the tasks into clusters, whose tasks run one after another. That raises heads and tails, so that
 * more delays do not fit. The deadline is refuted if a task or a cluster no longer fits itself.
 *
 * When nothing more follows, the edge with the least slack is tried both ways: cut, so that it
 * costs its delay, and then joined. The number of workers counts only through the given heads and
 * tails. */
#include "dag/deadline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "dag/arrivals.h"

enum { FORWARD, BACKWARD, SIDES };
enum { REACH = 64, MOST_DEPTH = 100 };

/* What follows from the choices made so far. Backward, the heads are the tails. */
typedef struct {
    double *head[SIDES];
    pl_task *cluster;     /* each task's is named by one of its members */
    pl_task *next_member; /* in a ring */
    bool *is_cut[SIDES];  /* each link to a parent */
} facts;

typedef struct {
    pl_graph graph[SIDES];
    const double *cost;
    double deadline, most_steps;
    const pl_stop *stop;
    pl_status status;
    pl_arrivals arrivals; /* it also counts all the steps */
    bool *is_stale[SIDES], *is_cluster_stale;
    pl_keyed *members, *waiting;
    double *left;
} search;

static facts take_facts(pl_arena *arena, const pl_graph *graph) {
    return (facts){{PL_TAKE(arena, graph->tasks, double), PL_TAKE(arena, graph->tasks, double)},
                   PL_TAKE(arena, graph->tasks, pl_task),
                   PL_TAKE(arena, graph->tasks, pl_task),
                   {PL_TAKE(arena, graph->edges, bool), PL_TAKE(arena, graph->edges, bool)}};
}

static void copy_facts(const facts *to, const facts *from, const pl_graph *graph) {
    size_t tasks = (size_t)graph->tasks;
    memcpy(to->cluster, from->cluster, tasks * sizeof(pl_task));
    memcpy(to->next_member, from->next_member, tasks * sizeof(pl_task));
    for (int side = 0; side < SIDES; side++) {
        memcpy(to->head[side], from->head[side], tasks * sizeof(double));
        memcpy(to->is_cut[side], from->is_cut[side], (size_t)graph->edges * sizeof(bool));
    }
}

/* From `first` once round its cluster. */
#define EACH_MEMBER(member, known, first)                                                          \
    for (pl_task member = (first); (member) != PL_NO_TASK;                                         \
         (member) = (known)->next_member[member] == (first) ? PL_NO_TASK                           \
                                                            : (known)->next_member[member])

/* Marks the links from the cluster of `own` to that of `other` as cut, if it is told to. Returns
 * whether any was cut before. */
static bool visit_links(search *self, const facts *known, pl_task own, pl_task other, bool cuts) {
    bool was_cut = false;
    EACH_MEMBER (member, known, own) {
        for (int side = 0; side < SIDES; side++) {
            const pl_links *parents = &self->graph[side].previous;
            self->arrivals.steps += pl_degree(parents, member);
            PL_EACH_LINK (link, *parents, member) {
                if (known->cluster[parents->task[link]] != known->cluster[other])
                    continue;
                was_cut |= known->is_cut[side][link];
                known->is_cut[side][link] |= cuts;
                self->is_stale[side][member] = true;
            }
        }
    }
    return was_cut;
}

static void separate(search *self, const facts *known, pl_task a, pl_task b) {
    visit_links(self, known, a, b, true);
    visit_links(self, known, b, a, true);
}

/* Like the functions below, it returns false for a contradiction. */
static bool join(search *self, const facts *known, pl_task a, pl_task b) {
    if (visit_links(self, known, b, a, false))
        return false;
    EACH_MEMBER (member, known, b)
        known->cluster[member] = known->cluster[a];
    pl_task after_a = known->next_member[a];
    known->next_member[a] = known->next_member[b];
    known->next_member[b] = after_a;
    EACH_MEMBER (member, known, a)
        self->is_stale[FORWARD][member] = self->is_stale[BACKWARD][member] = true;
    self->is_cluster_stale[known->cluster[a]] = true;
    return true;
}

/* The longest path through a link from `task` to a child, if that is cut. */
static double path_through(const search *self, const facts *known, int side, pl_task task,
                           int32_t link) {
    const pl_links *children = &self->graph[side].next;
    pl_task child = children->task[link];
    return known->head[side][task] + self->cost[task] + children->delay[link] + self->cost[child] +
           known->head[!side][child];
}

static bool join_tight_links(search *self, const facts *known, int side, pl_task task) {
    const pl_links *children = &self->graph[side].next;
    PL_EACH_LINK (link, *children, task) {
        pl_task child = children->task[link];
        self->is_stale[side][child] = true;
        if (known->cluster[child] != known->cluster[task] &&
            path_through(self, known, side, task, link) > self->deadline &&
            !join(self, known, task, child))
            return false;
    }
    return true;
}

static bool raise_heads(search *self, const facts *known, int side, bool *changed) {
    const pl_graph *graph = &self->graph[side];
    double *head = known->head[side];
    pl_knowledge knowledge = {graph, self->cost, head, known->cluster, known->is_cut[side]};
    self->arrivals.steps += graph->tasks / 8.0;
    for (int32_t i = 0; i < graph->tasks; i++) {
        pl_task t = pl_task_at(graph, i);
        if (!self->is_stale[side][t])
            continue;
        self->is_stale[side][t] = false;
        double start = pl_earliest_start(&self->arrivals, &knowledge, t);
        if (start == head[t])
            continue;
        head[t] = start;
        *changed = self->is_cluster_stale[known->cluster[t]] = true;
        if (start + self->cost[t] + known->head[!side][t] > self->deadline ||
            !join_tight_links(self, known, side, t))
            return false;
    }
    return true;
}

/* If tasks could be interrupted, it would be best always to run the one with the longest tail
 * (Jackson, 1955). */
static bool fits_one_worker(search *self, const facts *known, pl_task first) {
    pl_heap coming = {self->members, 0}, waiting = {self->waiting, 0};
    EACH_MEMBER (member, known, first) {
        pl_heap_push(&coming, known->head[FORWARD][member], member);
        self->left[member] = self->cost[member];
    }
    self->arrivals.steps += 12 * coming.count;
    for (double now = 0; coming.count + waiting.count > 0;) {
        double next = coming.count > 0 ? coming.entries[0].key : INFINITY;
        if (waiting.count > 0 && now + self->left[waiting.entries[0].item] <= next) {
            pl_task done = pl_heap_pop(&waiting).item;
            now += self->left[done];
            if (now + known->head[BACKWARD][done] > self->deadline)
                return false;
            continue;
        }
        if (waiting.count > 0)
            self->left[waiting.entries[0].item] -= next - now;
        now = next;
        pl_task released = pl_heap_pop(&coming).item;
        pl_heap_push(&waiting, -known->head[BACKWARD][released], released);
    }
    return true;
}

static bool goes_on(search *self) {
    if (pl_stop_requested(self->stop))
        self->status = PL_STOPPED;
    return self->status == PL_OK && self->arrivals.steps < self->most_steps;
}

static bool deduce(search *self, const facts *known) {
    for (bool changed = true; changed && goes_on(self);) {
        changed = false;
        if (!raise_heads(self, known, FORWARD, &changed) ||
            !raise_heads(self, known, BACKWARD, &changed))
            return false;
    }
    for (pl_task t = 0; t < self->graph->tasks; t++) {
        bool is_stale = self->is_cluster_stale[t] && known->cluster[t] == t;
        self->is_cluster_stale[t] = false;
        if (is_stale && !fits_one_worker(self, known, t))
            return false;
    }
    return true;
}

typedef struct {
    pl_task from, to;
} edge;

/* Among those that are neither cut nor joined; from PL_NO_TASK if there is none. */
static edge tightest_edge(search *self, const facts *known) {
    const pl_links *children = &self->graph[FORWARD].next;
    edge tightest = {PL_NO_TASK, PL_NO_TASK};
    double longest = 0;
    self->arrivals.steps += self->graph->tasks + self->graph->edges;
    for (pl_task t = 0; t < self->graph->tasks; t++) {
        PL_EACH_LINK (link, *children, t) {
            double path = path_through(self, known, FORWARD, t, link);
            if (path > longest && children->delay[link] > 0 && !known->is_cut[BACKWARD][link] &&
                known->cluster[children->task[link]] != known->cluster[t]) {
                longest = path;
                tightest = (edge){t, children->task[link]};
            }
        }
    }
    return tightest;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_DEPTH deep
static bool refute(search *self, const facts *known, int depth) {
    PL_ARENA(arena);
    facts trial = {0};
    while (deduce(self, known)) {
        edge open = tightest_edge(self, known);
        if (trial.cluster == NULL)
            trial = take_facts(&arena, self->graph);
        if (arena.failed)
            self->status = PL_NO_MEMORY;
        if (open.from == PL_NO_TASK || depth == MOST_DEPTH || !goes_on(self))
            return false;
        copy_facts(&trial, known, self->graph);
        separate(self, &trial, open.from, open.to);
        if (!refute(self, &trial, depth + 1))
            return false;
        if (!join(self, known, open.from, open.to))
            return true;
    }
    return true;
}

pl_status pl_refute_deadline(const pl_windows *windows, double deadline, double *steps,
                             bool *refuted) {
    const pl_graph *graph = windows->graph;
    PL_ARENA(arena);
    search self = {
        {*graph, pl_reverse(graph)},
        windows->cost,
        deadline,
        *steps,
        &windows->stop,
        PL_OK,
        pl_take_arrivals(&arena, graph, REACH),
        {PL_TAKE(&arena, graph->tasks, bool), PL_TAKE(&arena, graph->tasks, bool)},
        PL_TAKE(&arena, graph->tasks, bool),
        PL_TAKE(&arena, graph->tasks, pl_keyed),
        PL_TAKE(&arena, graph->tasks, pl_keyed),
        PL_TAKE(&arena, graph->tasks, double),
    };
    facts known = take_facts(&arena, graph);
    if (arena.failed)
        return PL_NO_MEMORY;
    for (pl_task t = 0; t < graph->tasks; t++) {
        known.head[FORWARD][t] = windows->head[t];
        known.head[BACKWARD][t] = windows->tail[t];
        known.cluster[t] = known.next_member[t] = t;
    }
    *refuted = false;
    for (pl_task t = 0; t < graph->tasks && !*refuted; t++)
        *refuted = !join_tight_links(&self, &known, FORWARD, t);
    *refuted = *refuted || refute(&self, &known, 0);
    *steps -= self.arrivals.steps;
    return self.status;
}
