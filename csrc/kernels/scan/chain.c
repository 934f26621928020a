#include <sched.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "kernels/scan/scan.h"
#include "team/event.h"

enum { BLOCK_BYTES = 128 << 10 };

typedef struct {
    const pl_job *job;
    const pl_chain *chain;
    _Atomic int64_t unclaimed; /* the first such element */
    atomic_uint added;         /* the blocks that `total` covers */
    pl_scalar total;
} single_pass;

static pl_scalar identity(const pl_chain *chain) {
    return pl_identity_of(chain->operation, chain->dtype);
}

/* The total up to the end of a range whose own total is known. A range's product may overflow where
 * the running one does not, as after a zero, and then it is taken again from there. */
static pl_scalar extend(const pl_job *job, const pl_chain *chain, pl_scalar before, pl_range range,
                        pl_scalar own) {
    bool is_float = pl_dtype_is_float(chain->dtype);
    if (is_float && chain->operation == PL_PRODUCT && !isnormal(own.real))
        return chain->add_up(job, range, before);
    return pl_join_totals(chain->operation, is_float, before, own);
}

/* Blocks are claimed in order, so the one before has a worker, and that worker is running. */
static void await_turn(const single_pass *self, unsigned block, pl_worker *worker) {
    if (self->added == block)
        return;
    double start = pl_clock();
    while (!pl_spin_until(&self->added, block))
        sched_yield();
    worker->waited += pl_clock() - start;
}

static void run_blocks(void *context, pl_worker *worker) {
    single_pass *self = context;
    const parlab_array *a = self->job->in[0];
    int64_t size = BLOCK_BYTES / (int64_t)pl_dtype_size(a->dtype);
    while (!pl_stop_requested(&self->job->team->stop)) {
        int64_t first = atomic_fetch_add(&self->unclaimed, size);
        if (first >= a->length)
            return;
        pl_range range = {first, pl_min(first + size, a->length)};
        pl_scalar own = self->chain->add_up(self->job, range, identity(self->chain));
        await_turn(self, (unsigned)(first / size), worker);
        pl_scalar before = self->total;
        self->total = extend(self->job, self->chain, before, range, own);
        self->added++;
        self->chain->finish(self->job, range, before);
    }
}

pl_status pl_run_chain(pl_job *job, const pl_chain *chain, pl_error *error) {
    single_pass self = {job, chain, 0, 0, job->carried ? *job->carried : identity(chain)};
    pl_status status = pl_team_run(job->team, run_blocks, &self, error);
    job->result = self.total;
    return status;
}

typedef struct {
    const pl_job *job;
    const pl_chain *chain;
    int64_t blocks;
    pl_scalar *totals; /* of each block, and then of those before it */
    bool finishing;
} phases;

static void run_phase(void *context, int worker, pl_range blocks) {
    (void)worker;
    const phases *self = context;
    for (int64_t block = blocks.first; block < blocks.end; block++) {
        pl_range range = pl_block_range(self->job->in[0]->length, self->blocks, block);
        if (self->finishing)
            self->chain->finish(self->job, range, self->totals[block]);
        else
            self->totals[block] = self->chain->add_up(self->job, range, identity(self->chain));
    }
}

pl_status pl_run_three_phases(pl_job *job, const pl_chain *chain, pl_error *error) {
    phases self = {job, chain, pl_min(job->team->p, job->in[0]->length), NULL, false};
    pl_status status =
        pl_workspace_reserve(job->workspace, (double)self.blocks * sizeof(pl_scalar), error);
    self.totals = job->workspace->data;
    if (status == PL_OK)
        status = pl_team_for(job->team, self.blocks, 1, run_phase, &self, error);
    if (status != PL_OK)
        return status;
    job->result = identity(chain);
    for (int64_t block = 0; block < self.blocks; block++) {
        pl_scalar own = self.totals[block];
        self.totals[block] = job->result;
        pl_range range = pl_block_range(job->in[0]->length, self.blocks, block);
        job->result = extend(job, chain, job->result, range, own);
    }
    if (chain->finish == NULL)
        return PL_OK;
    self.finishing = true;
    return pl_team_for(job->team, self.blocks, 1, run_phase, &self, error);
}
