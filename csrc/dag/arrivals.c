/* The ancestor whose data would come last can run on the task's own worker instead. Then its own
 * parents' data must come there, and so on. But the local ancestors run one after another. However
 * many there are, the task waits for them and for the last data from elsewhere, so the best number
 * gives a bound (after Papadimitriou and Yannakakis, 1990, and Palis, Liou and Wei, 1996).
 * O(reach^2 + parents log parents). */
#include "dag/arrivals.h"

#include <math.h>

#include "base/common.h"

typedef struct pl_ancestor {
    int64_t round; /* in which the rest was set */
    double path;   /* from its finish to the task's start */
    bool is_local;
} ancestor;

typedef struct {
    pl_arrivals *room;
    const pl_knowledge *known;
    pl_task task;
    int32_t local_count;
    double first_head, work; /* of the local ancestors */
    double floor;            /* the task starts no sooner, with those or with more */
} growth;

pl_arrivals pl_take_arrivals(pl_arena *arena, const pl_graph *graph, int32_t reach) {
    return (pl_arrivals){reach, .ancestors = PL_TAKE(arena, graph->tasks, ancestor),
                         .senders.entries = PL_TAKE(arena, graph->edges, pl_keyed),
                         .local = PL_TAKE(arena, reach, pl_keyed)};
}

/* The parents of a local task, which starts at least `path` before the task itself, must send. */
static void add_senders(growth *self, pl_task local, double path) {
    const pl_knowledge *known = self->known;
    const pl_links *parents = &known->graph->previous;
    self->room->steps += 3 * pl_degree(parents, local);
    PL_EACH_LINK (link, *parents, local) {
        pl_task parent = parents->task[link];
        ancestor *seen = &self->room->ancestors[parent];
        if (seen->round != self->room->round)
            *seen = (ancestor){self->room->round, path, false};
        seen->path = pl_larger(seen->path, path);
        double nearby = known->head[parent] + known->cost[parent] + path;
        double arrival = nearby + parents->delay[link];
        bool is_cut = known->is_cut != NULL && known->is_cut[link];
        self->floor = pl_larger(self->floor, is_cut ? arrival : nearby);
        if (known->cluster != NULL && (known->cluster[parent] == known->cluster[local] ||
                                       known->cluster[parent] == known->cluster[self->task]))
            arrival = INFINITY;
        if (arrival > self->floor && !seen->is_local)
            pl_heap_push(&self->room->senders, -arrival, parent);
    }
}

/* One worker is done soonest if it takes its tasks in the order of their heads. */
static double finish_in_turn(growth *self, pl_task added) {
    pl_keyed *local = self->room->local, entry = {self->known->head[added], added};
    int32_t place = self->local_count - 1;
    for (; place > 0 && local[place - 1].key > entry.key; place--)
        local[place] = local[place - 1];
    local[place] = entry;
    double finish = 0;
    for (int32_t i = 0; i < self->local_count; i++)
        finish = pl_larger(finish, local[i].key) + self->known->cost[local[i].item];
    self->room->steps += self->local_count;
    return finish;
}

static void make_local(growth *self, pl_task task) {
    const pl_knowledge *known = self->known;
    ancestor *seen = &self->room->ancestors[task];
    seen->is_local = true;
    self->first_head = pl_smaller(self->first_head, known->head[task]);
    self->work += known->cost[task];
    self->floor = pl_larger(self->floor, self->first_head + self->work);
    if (++self->local_count > self->room->reach)
        return;
    self->floor = pl_larger(self->floor, finish_in_turn(self, task));
    if (pl_degree(&known->graph->previous, task) <= self->room->reach)
        add_senders(self, task, known->cost[task] + seen->path);
}

double pl_earliest_start(pl_arrivals *self, const pl_knowledge *known, pl_task task) {
    growth grown = {self, known, task, .first_head = INFINITY, .floor = known->head[task]};
    self->round++;
    self->senders.count = 0;
    add_senders(&grown, task, 0);
    double best = INFINITY;
    while (self->senders.count > 0 &&
           grown.floor < pl_smaller(best, -self->senders.entries[0].key)) {
        pl_keyed last = pl_heap_pop(&self->senders);
        self->steps += 4;
        if (self->ancestors[last.item].is_local)
            continue;
        best = pl_smaller(best, -last.key);
        make_local(&grown, last.item);
    }
    return pl_smaller(best, grown.floor);
}
