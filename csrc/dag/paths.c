#include "dag/paths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/heap.h"
#include "dag/resources.h"

double pl_longest_paths(const pl_graph *graph, const double *cost, double delay_weight,
                        double *before) {
    const pl_links *parents = &graph->previous;
    double longest = 0;
    for (int32_t i = 0; i < graph->tasks; i++) {
        pl_task t = pl_task_at(graph, i);
        double start = 0;
        PL_EACH_LINK (link, *parents, t)
            start = pl_larger(start, before[parents->task[link]] + cost[parents->task[link]] +
                                         delay_weight * pl_delay(parents, link));
        before[t] = start;
        longest = pl_larger(longest, start + cost[t]);
    }
    return longest;
}

const double *pl_urgency_keys(const pl_graph *graph, const double *cost, double delay_weight,
                              pl_arena *arena) {
    double *key = PL_TAKE(arena, graph->tasks, double);
    if (arena->failed)
        return NULL;
    pl_graph reversed = pl_reverse(graph);
    double longest = pl_longest_paths(&reversed, cost, delay_weight, key);
    for (pl_task t = 0; t < graph->tasks; t++)
        key[t] = -pl_coarsen(key[t] + cost[t], longest);
    return key;
}

/* For each task, the most tasks on a path before it. Returns the number of levels. */
static int32_t find_levels(const pl_graph *graph, int32_t *level) {
    int32_t depth = 0;
    for (int32_t i = 0; i < graph->tasks; i++) {
        pl_task t = pl_task_at(graph, i);
        level[t] = 0;
        PL_EACH_LINK (link, graph->previous, t)
            level[t] = (int32_t)pl_max(level[t], level[graph->previous.task[link]] + 1);
        depth = (int32_t)pl_max(depth, level[t] + 1);
    }
    return depth;
}

int32_t pl_trace_longest_path(const pl_graph *graph, const double *cost, double delay_weight,
                              const double *after, pl_task *path) {
    pl_task best = PL_NO_TASK;
    for (pl_task t = 0; t < graph->tasks; t++)
        if (pl_degree(&graph->previous, t) == 0 &&
            (best == PL_NO_TASK || cost[t] + after[t] > cost[best] + after[best]))
            best = t;
    int32_t length = 0;
    while (best != PL_NO_TASK) {
        pl_task at = path[length++] = best;
        double longest = -1;
        best = PL_NO_TASK;
        PL_EACH_LINK (link, graph->next, at) {
            pl_task child = graph->next.task[link];
            double rest = after[child] + cost[child] + delay_weight * pl_delay(&graph->next, link);
            best = rest > longest ? child : best;
            longest = pl_larger(longest, rest);
        }
    }
    return length;
}

/* `tree` is a segment tree with `leaves` leaves, whose nodes hold for all the leaves below. */
static void raise_range(double *tree, int32_t leaves, int32_t first, int32_t end, double value) {
    for (first += leaves, end += leaves; first < end; first /= 2, end /= 2) {
        if (first % 2 == 1) {
            tree[first] = pl_larger(tree[first], value);
            first++;
        }
        if (end % 2 == 1)
            tree[end - 1] = pl_larger(tree[end - 1], value);
    }
}

/* A path avoids a task if it starts after it in the topological order, ends before it, or has an
 * edge that leaps over it. The longest such path is what remains if the task takes no time. */
static pl_status find_gains(const pl_graph *graph, const double *after, pl_analysis *self) {
    int32_t leaves = self->path_length;
    PL_ARENA(arena);
    double *avoiding = PL_TAKE(&arena, 2 * (int64_t)leaves, double);
    /* How many critical tasks come before each task in the order, and how many up to it. */
    int32_t *below = PL_TAKE(&arena, graph->tasks, int32_t);
    int32_t *up_to = PL_TAKE(&arena, graph->tasks, int32_t);
    if (arena.failed)
        return PL_NO_MEMORY;
    for (int32_t i = 0, passed = 0; i < graph->tasks; i++) {
        pl_task t = pl_task_at(graph, i);
        below[t] = passed;
        up_to[t] = passed += passed < leaves && self->critical_path[passed] == t;
    }
    for (pl_task t = 0; t < graph->tasks; t++) {
        double finish = self->earliest[t] + graph->cost[t];
        self->gain[t] = 0;
        raise_range(avoiding, leaves, 0, below[t], graph->cost[t] + after[t]);
        raise_range(avoiding, leaves, up_to[t], leaves, finish);
        PL_EACH_LINK (link, graph->next, t) {
            pl_task to = graph->next.task[link];
            raise_range(avoiding, leaves, up_to[t], below[to],
                        finish + graph->cost[to] + after[to]);
        }
    }
    for (int32_t node = 2; node < 2 * leaves; node++)
        avoiding[node] = pl_larger(avoiding[node], avoiding[node / 2]);
    for (int32_t i = 0; i < leaves; i++) {
        pl_task t = self->critical_path[i];
        double lead = self->span - avoiding[leaves + i];
        self->gain[t] = lead > PL_ROUNDING * self->span ? fmin(lead, graph->cost[t]) : 0;
    }
    return PL_OK;
}

static pl_status find_profile(const pl_graph *graph, pl_analysis *self) {
    PL_ARENA(arena);
    pl_keyed *changes = PL_TAKE(&arena, 2 * (int64_t)graph->tasks, pl_keyed);
    if (arena.failed)
        return PL_NO_MEMORY;
    int32_t count = 0, running = 0;
    for (pl_task t = 0; t < graph->tasks; t++) {
        changes[count++] = (pl_keyed){self->earliest[t], pl_cores_of(graph, t)};
        changes[count++] = (pl_keyed){self->earliest[t] + graph->cost[t], -pl_cores_of(graph, t)};
    }
    qsort(changes, (size_t)count, sizeof *changes, pl_compare_keyed);
    self->steps = 0;
    for (int32_t i = 0; i < count; i++) {
        running += changes[i].item;
        bool lasts = i + 1 == count || changes[i + 1].key > changes[i].key * (1 + PL_ROUNDING);
        if (lasts && (self->steps == 0 || self->running[self->steps - 1] != running)) {
            self->time[self->steps] = changes[i].key;
            self->running[self->steps++] = running;
        }
    }
    return PL_OK;
}

pl_status pl_analyze(const pl_graph *graph, pl_analysis *self) {
    pl_graph reversed = pl_reverse(graph);
    double *after = self->slack; /* until the slack is worked out from it */
    self->span = pl_longest_paths(graph, graph->cost, 0, self->earliest);
    pl_longest_paths(&reversed, graph->cost, 0, after);
    self->path_length = pl_trace_longest_path(graph, graph->cost, 0, after, self->critical_path);
    pl_status status = find_gains(graph, after, self);

    self->depth = find_levels(graph, self->level);
    memset(self->level_size, 0, (size_t)self->depth * sizeof *self->level_size);
    self->work = 0;
    for (pl_task t = 0; t < graph->tasks; t++) {
        double slack = self->span - self->earliest[t] - graph->cost[t] - after[t];
        self->slack[t] = slack > PL_ROUNDING * self->span ? slack : 0;
        self->level_size[self->level[t]]++;
        self->work += graph->cost[t] * pl_cores_of(graph, t);
    }
    for (int32_t i = 0; i < self->path_length; i++)
        self->slack[self->critical_path[i]] = 0;
    return status == PL_OK ? find_profile(graph, self) : status;
}
