#include "team/team.h"

#include <math.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "base/clock.h"

const char *const pl_backend_names[] = {"pthreads", "openmp", "serial", NULL};

typedef struct {
    const pl_team *team;
    pl_body body;
    void *context;
    atomic_bool pinning_failed;
} region;

static void work(void *context, int index) {
    region *self = context;
    const pl_team *team = self->team;
    cpu_set_t unpinned;
    bool pinned = team->places != NULL && pl_bind_thread(team->places, index, 1, &unpinned);
    if (team->places != NULL && !pinned)
        self->pinning_failed = true;

    pl_worker worker = {.index = index};
    double start = team->profile ? pl_clock() : 0;
    self->body(self->context, &worker);
    if (team->profile)
        team->profile->latest[index] = fmax(0, pl_clock() - start - worker.waited);

    if (pinned)
        pl_unbind_thread(&unpinned);
}

static void add_region(pl_profile *profile, int p, double seconds) {
    double busiest = 0;
    for (int w = 0; w < p; w++) {
        profile->busy[w] += profile->latest[w];
        busiest = fmax(busiest, profile->latest[w]);
    }
    profile->regions++;
    profile->workers = (int)pl_max(profile->workers, p);
    profile->parallel += seconds;
    profile->overhead += fmax(0, seconds - busiest);
}

pl_status pl_team_run(const pl_team *team, pl_body body, void *context, pl_error *error) {
    region self = {team, body, context, false};
    double start = team->profile ? pl_clock() : 0;
    int failure = team->backend(team->p, work, &self);
    if (failure != 0)
        return pl_fail_system(error, failure, "cannot start %d threads", team->p);
    if (team->profile)
        add_region(team->profile, team->p, pl_clock() - start);
    if (self.pinning_failed)
        return pl_fail(error, PL_SYSTEM, "this system does not let threads be pinned");
    return pl_stop_requested(&team->stop) ? pl_fail(error, PL_STOPPED, "interrupted") : PL_OK;
}

typedef struct {
    const pl_team *team;
    pl_loop loop;
    int64_t piece;
    pl_loop_body body;
    void *context;
    alignas(PL_CACHE_LINE) _Atomic int64_t unclaimed; /* the first such iteration */
} shared_loop;

/* Returns false if the work is to stop. */
static bool run_range(const shared_loop *self, int worker, pl_range left) {
    while (left.first < left.end) {
        if (pl_stop_requested(&self->team->stop))
            return false;
        int64_t end = left.first + pl_min(self->piece, left.end - left.first);
        self->body(self->context, worker, (pl_range){left.first, end});
        left.first = end;
    }
    return true;
}

static void run_own_ranges(void *context, pl_worker *worker) {
    const shared_loop *self = context;
    int64_t ranges = pl_loop_ranges(&self->loop, worker->index);
    for (int64_t k = 0; k < ranges; k++)
        if (!run_range(self, worker->index, pl_loop_range(&self->loop, worker->index, k)))
            return;
}

bool pl_claim_range(const pl_loop *loop, _Atomic int64_t *unclaimed, pl_range *range) {
    for (int64_t first = *unclaimed; first < loop->count;) {
        *range = pl_loop_claim(loop, first);
        if (atomic_compare_exchange_weak(unclaimed, &first, range->end))
            return true;
    }
    return false;
}

static void run_claimed_ranges(void *context, pl_worker *worker) {
    shared_loop *self = context;
    for (pl_range range; pl_claim_range(&self->loop, &self->unclaimed, &range);)
        if (!run_range(self, worker->index, range))
            return;
}

/* Enough chunks to even the load, and few enough that handing them out costs little. */
static int64_t default_chunk(const pl_team *team, int64_t count) {
    enum { CHUNKS_FOR_EACH = 64 };
    return pl_max(1, count / team->p / CHUNKS_FOR_EACH);
}

pl_status pl_team_for(const pl_team *team, int64_t count, int64_t piece, pl_loop_body body,
                      void *context, pl_error *error) {
    int64_t chunk = team->chunk > 0 ? team->chunk : default_chunk(team, count);
    int shares = team->scheme == PL_GUIDED && team->halves_guided ? 2 * team->p : team->p;
    shared_loop self = {team, {team->scheme, count, shares, chunk}, pl_max(1, piece), body, context,
                        0};
    return pl_team_run(team,
                       pl_is_self_scheduled(team->scheme) ? run_claimed_ranges : run_own_ranges,
                       &self, error);
}
