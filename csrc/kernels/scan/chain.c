/* The single pass is Merrill and Garland's decoupled look-back (2016). A worker posts its block's
 * own total at once, and then gathers those of the blocks before, so no total is handed from worker
 * to worker. They are always joined from left to right, which gives the same bits on any p. */
#include <stdatomic.h>
#include <string.h>

#include "base/clock.h"
#include "kernels/scan/scan.h"
#include "team/event.h"

enum { BLOCK_BYTES = 128 << 10 };

/* Several workers may post it, but all post the same. */
typedef struct {
    _Atomic uint64_t bits;
    atomic_uint is_posted;
} posted_total;

typedef struct {
    posted_total own, running; /* the second includes all the blocks before */
} block_totals;

typedef struct {
    const pl_job *job;
    const pl_chain *chain;
    int64_t block_length, blocks;
    block_totals *totals;
    _Atomic int64_t unclaimed; /* the first such block */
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

static pl_scalar start_of(const pl_job *job, const pl_chain *chain) {
    return job->carried ? *job->carried : identity(chain);
}

static pl_range range_of(const single_pass *self, int64_t block) {
    int64_t first = block * self->block_length;
    return (pl_range){first, pl_min(first + self->block_length, self->job->in[0]->length)};
}

static void post(posted_total *to, pl_scalar total) {
    atomic_store_explicit(&to->bits, total.bits, memory_order_relaxed);
    atomic_store_explicit(&to->is_posted, true, memory_order_release);
}

static void post_own_total(const single_pass *self, int64_t block) {
    post(&self->totals[block].own,
         self->chain->add_up(self->job, range_of(self, block), identity(self->chain)));
}

/* A block's worker may have lost its processor, so after a short wait we add it up ourselves. */
static void await_own_total(const single_pass *self, int64_t block, pl_worker *worker) {
    double start = pl_clock();
    if (!pl_spin_until(&self->totals[block].own.is_posted, true))
        post_own_total(self, block);
    worker->waited += pl_clock() - start;
}

static pl_scalar total_through(const single_pass *self, int64_t block, pl_scalar before,
                               pl_worker *worker) {
    const block_totals *totals = &self->totals[block];
    if (totals->running.is_posted)
        return (pl_scalar){.bits = totals->running.bits};
    if (!totals->own.is_posted)
        await_own_total(self, block, worker);
    return extend(self->job, self->chain, before, range_of(self, block),
                  (pl_scalar){.bits = totals->own.bits});
}

static void run_blocks(void *context, pl_worker *worker) {
    single_pass *self = context;
    pl_scalar total = start_of(self->job, self->chain), before = total;
    int64_t covered = 0; /* the blocks in `total` */
    while (!pl_stop_requested(&self->job->team->stop)) {
        int64_t block = self->unclaimed++;
        if (block >= self->blocks)
            return;
        post_own_total(self, block);
        for (; covered <= block; covered++) {
            before = total;
            total = total_through(self, covered, before, worker);
        }
        post(&self->totals[block].running, total);
        self->chain->finish(self->job, range_of(self, block), before);
    }
}

pl_status pl_run_chain(pl_job *job, const pl_chain *chain, pl_error *error) {
    int64_t block_length = BLOCK_BYTES / (int64_t)pl_dtype_size(job->in[0]->dtype);
    int64_t blocks = pl_ceil_div(job->in[0]->length, block_length);
    size_t bytes = (size_t)blocks * sizeof(block_totals);
    job->result = start_of(job, chain);
    pl_status status = pl_workspace_reserve(job->workspace, (double)bytes, error);
    if (status != PL_OK)
        return status;
    single_pass self = {job, chain, block_length, blocks, memset(job->workspace->data, 0, bytes),
                        0};
    status = pl_team_run(job->team, run_blocks, &self, error);
    if (blocks > 0)
        job->result.bits = self.totals[blocks - 1].running.bits;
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
