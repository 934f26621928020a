/* A histogram, four ways, so that contention can be measured. Floats in [0, 1) fall into equal
 * bins, and an integer is the number of its bin, from 0. */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "kernels/kernel.h"

typedef enum {
    REPLICATED,    /* each worker has its own counters, on its own cache lines */
    FALSE_SHARING, /* each has its own, but one bin's counters lie side by side */
    ATOMIC,        /* one set of counters, with atomic additions */
    LOCKED,        /* one set, under a lock that is taken for each element */
} method;

enum { DEFAULT_BINS = 256, MOST_BINS = 1 << 24 };

typedef struct {
    const pl_job *job;
    int64_t *counters;
    int64_t bin_stride, worker_stride; /* between counters */
    pthread_mutex_t lock;
    atomic_bool has_stray;
} counting;

/* -1 for a value outside the bins. */
static inline int64_t bin_of(const parlab_array *a, int64_t i, int64_t bins) {
    pl_scalar value = pl_array_get(a, i);
    if (!pl_dtype_is_float(a->dtype))
        return value.integer >= 0 && value.integer < bins ? value.integer : -1;
    return value.real >= 0 && value.real < 1 ? (int64_t)(value.real * (double)bins) : -1;
}

static void count_range(void *context, int worker, pl_range range) {
    counting *self = context;
    const parlab_array a = *self->job->in[0];
    int64_t *own = self->counters + worker * self->worker_stride, bins = self->job->out->length,
            stride = self->bin_stride;
    method way = (method)self->job->mode;
    for (int64_t i = range.first; i < range.end; i++) {
        int64_t bin = bin_of(&a, i, bins);
        if (bin < 0) {
            self->has_stray = true;
        } else if (way == ATOMIC) {
            __atomic_fetch_add(&own[bin], 1, __ATOMIC_RELAXED);
        } else if (way == LOCKED) {
            pthread_mutex_lock(&self->lock);
            own[bin]++;
            pthread_mutex_unlock(&self->lock);
        } else {
            own[bin * stride]++;
        }
    }
}

static pl_status run_histogram(pl_job *job, pl_error *error) {
    int64_t bins = job->out->length, padded = pl_round_up(bins, PL_CACHE_LINE);
    int64_t copies = job->mode == ATOMIC || job->mode == LOCKED ? 1 : job->team->p;
    size_t bytes = (size_t)(copies * padded) * sizeof(int64_t);
    pl_status status = pl_workspace_reserve(job->workspace, (double)bytes, error);
    if (status != PL_OK)
        return status;
    counting self = {job,
                     memset(job->workspace->data, 0, bytes),
                     .bin_stride = job->mode == FALSE_SHARING ? copies : 1,
                     .worker_stride = job->mode == REPLICATED ? padded : job->mode == FALSE_SHARING,
                     PTHREAD_MUTEX_INITIALIZER,
                     false};
    status = pl_team_for(job->team, job->in[0]->length, 1 << 16, count_range, &self, error);
    pthread_mutex_destroy(&self.lock);
    int64_t *totals = memset(job->out->data, 0, pl_array_bytes(job->out));
    for (int64_t copy = 0; copy < copies; copy++)
        for (int64_t bin = 0; bin < bins; bin++)
            totals[bin] += self.counters[copy * self.worker_stride + bin * self.bin_stride];
    if (self.has_stray && status == PL_OK)
        return pl_fail(error, PL_INVALID,
                       "a float must be in [0, 1), and an integer from 0 to bins - 1");
    return status;
}

static pl_status plan_histogram(const pl_job *job, pl_plan *plan, pl_error *error) {
    const parlab_array *a = job->in[0];
    *plan = (pl_plan){pl_vector_layout(PARLAB_I64, job->options[0].integer), pl_work_on(a, 1, 1, 0),
                      1e-9 * (double)a->length};
    plan->work.written = (double)plan->result.length * sizeof(int64_t);
    plan->work.bytes += plan->work.written;
    (void)error;
    return PL_OK;
}

static void keep_within_bins(parlab_array *input) {
    for (int64_t i = 0; !pl_dtype_is_float(input->dtype) && i < input->length; i++)
        pl_array_set_integer(input, i, (int64_t)(pl_array_get(input, i).bits % DEFAULT_BINS));
}

/* The counts must add up to n, and have the mean bin that the elements have. */
static pl_status verify_histogram(const pl_job *job, pl_error *error) {
    int64_t count = job->in[0]->length, moment = 0;
    for (int64_t i = 0; i < job->in[0]->length; i++)
        moment += bin_of(job->in[0], i, job->out->length);
    for (int64_t bin = 0; bin < job->out->length; bin++) {
        count -= pl_array_get(job->out, bin).integer;
        moment -= bin * pl_array_get(job->out, bin).integer;
    }
    return pl_verdict_on_result(count == 0 && moment == 0, error);
}

const pl_kernel pl_histogram_kernel = {
    .name = "histogram",
    .inputs = {"a"},
    .options = {{"bins", PL_OPTION_INTEGER, "the bins of a histogram", 1, MOST_BINS,
                 .fallback = {DEFAULT_BINS}}},
    .traits = PL_HAS_LOOP | PL_TAKES_OUT,
    .variants = {{"replicated", run_histogram, REPLICATED},
                 {"false_sharing", run_histogram, FALSE_SHARING},
                 {"atomic", run_histogram, ATOMIC},
                 {"lock", run_histogram, LOCKED}},
    .plan = plan_histogram,
    .verify = verify_histogram,
    .shape_input = keep_within_bins,
    .rank = 1,
    .work_exponent = 1,
    .default_n = 1 << 22,
};
