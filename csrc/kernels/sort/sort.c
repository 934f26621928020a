#include "kernels/sort/sort.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "base/random.h"

enum { FIRST_CHECK = 1 << 10, LONGEST_CHECK = 1 << 20 };

void pl_draw_keys(const pl_sorting *sorting, pl_range range, int64_t *sample, pl_range places) {
    uint64_t count = (uint64_t)(range.end - range.first);
    for (int64_t i = places.first; i < places.end; i++) {
        int64_t drawn = range.first + (int64_t)(pl_random_bits(0, (uint64_t)i) % count);
        sample[i] = pl_array_get(&sorting->keys, drawn).integer;
    }
}

void pl_sort_sample(int64_t *sample, int64_t size) {
    const pl_key_routines *routines = PL_FOR_CHOSEN_ISA(pl_find_key_routines)(sizeof *sample);
    routines->sort(sample, (pl_range){0, size}, &(pl_stop){0});
}

int64_t pl_first_not_below(const parlab_array *keys, pl_range range, int64_t pivot) {
    while (range.first < range.end) {
        int64_t middle = range.first + (range.end - range.first) / 2;
        if (pl_array_get(keys, middle).integer < pivot)
            range.first = middle + 1;
        else
            range.end = middle;
    }
    return range.first;
}

typedef struct {
    const pl_sorting *sorting;
    const int64_t *bounds;
} parts;

static void sort_parts(void *context, int worker, pl_range range) {
    (void)worker;
    const parts *self = context;
    const pl_sorting *sorting = self->sorting;
    for (int64_t i = range.first; i < range.end; i++)
        sorting->routines->sort(sorting->keys.data,
                                (pl_range){self->bounds[i], self->bounds[i + 1]},
                                &sorting->job->team->stop);
}

pl_status pl_sort_parts(const pl_sorting *sorting, const int64_t *bounds, int64_t count,
                        pl_error *error) {
    return pl_team_for(sorting->job->team, count, 1, sort_parts, &(parts){sorting, bounds}, error);
}

typedef struct {
    const pl_sorting *sorting;
    atomic_bool is_sorted;
} inspection;

/* Each range of pairs of neighbours has one key more. */
static void inspect(void *context, int worker, pl_range pairs) {
    (void)worker;
    inspection *self = context;
    const parlab_array *a = self->sorting->job->out;
    pl_range keys = {pairs.first, pairs.end + 1};
    if (self->is_sorted &&
        !self->sorting->routines->is_sorted(a->data, keys, pl_dtype_is_float(a->dtype)))
        self->is_sorted = false;
}

/* Most arrays are seen to be unsorted from their first keys, without waking the team. */
static pl_status check_order(const pl_sorting *sorting, bool *is_sorted, pl_error *error) {
    int64_t pairs = sorting->keys.length - 1;
    inspection self = {sorting, true};
    inspect(&self, 0, (pl_range){0, pl_min(pairs, FIRST_CHECK)});
    pl_status status = PL_OK;
    if (self.is_sorted)
        status = pl_team_for(sorting->job->team, pairs, LONGEST_CHECK, inspect, &self, error);
    *is_sorted = self.is_sorted;
    return status;
}

/* With only 256 values, counting them is the whole job. */
static void sort_bytes(parlab_array *a) {
    int64_t counts[UINT8_MAX + 1] = {0};
    uint8_t *next = a->data;
    for (int64_t i = 0; i < a->length; i++)
        counts[next[i]]++;
    for (int value = 0; value <= UINT8_MAX; next += counts[value++])
        memset(next, value, (size_t)counts[value]);
}

static pl_status sort_tuned(pl_sorting *sorting, pl_error *error) {
    bool is_sorted;
    pl_status status = pl_try_counting_sort(sorting, &is_sorted, error);
    return status != PL_OK || is_sorted ? status : pl_quicksort(sorting, error);
}

enum { TUNED, SAMPLE, BUCKET, HYPERCUBE };

static pl_status run_sort(pl_job *job, pl_error *error) {
    static pl_status (*const methods[])(pl_sorting *, pl_error *) = {
        sort_tuned, pl_sample_sort, pl_bucket_sort, pl_hypercube_sort};
    size_t size = pl_dtype_size(job->out->dtype);
    int64_t count = job->out->length;
    if (size == 1)
        sort_bytes(job->out);
    if (size == 1 || count < 2)
        return PL_OK;
    pl_sorting self = {job, *job->out, PL_FOR_CHOSEN_ISA(pl_find_key_routines)(size)};
    self.keys.dtype = size == sizeof(int64_t) ? PARLAB_I64 : PARLAB_I32;
    bool is_sorted = false;
    pl_status status = job->mode == TUNED ? check_order(&self, &is_sorted, error) : PL_OK;
    if (status != PL_OK || is_sorted)
        return status;
    status = methods[job->mode](&self, error);
    if (status != PL_OK || !pl_dtype_is_float(job->out->dtype))
        return status;
    return pl_order_floats(&self, error);
}

static pl_status plan_sort(const pl_job *job, pl_plan *plan, pl_error *error) {
    (void)error;
    double count = (double)job->in[0]->length;
    *plan = (pl_plan){*job->in[0], pl_work_on(job->in[0], 0, 1, 1),
                      .unseen_seconds = 2e-10 * count * log2(count + 1)};
    return PL_OK;
}

/* It is the same for every order of the elements. */
static uint64_t fingerprint(const parlab_array *a) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < a->length; i++)
        sum += pl_random_bits(pl_array_get(a, i).bits, 0);
    return sum;
}

static pl_status verify_sort(const pl_job *job, pl_error *error) {
    parlab_array input = *job->out;
    pl_status status = pl_workspace_reserve(job->workspace, (double)pl_array_bytes(&input), error);
    if (status != PL_OK)
        return status;
    input.data = job->workspace->data;
    pl_array_fill_random(&input, PL_STUDY_SEED);
    bool right = fingerprint(&input) == fingerprint(job->out);
    for (int64_t i = 1; right && i < input.length; i++) {
        pl_scalar before = pl_array_get(job->out, i - 1), here = pl_array_get(job->out, i);
        right = pl_dtype_is_float(input.dtype) ? before.real <= here.real
                                               : before.integer <= here.integer;
    }
    return pl_verdict_on_result(right, error);
}

const pl_kernel pl_sort_kernel = {
    .name = "sort",
    .inputs = {"a"},
    .traits = PL_HAS_LOOP,
    .variants = {{"tuned", run_sort, TUNED},
                 {"sample", run_sort, SAMPLE},
                 {"bucket", run_sort, BUCKET},
                 {"hypercube", run_sort, HYPERCUBE}},
    .in_place = true,
    .plan = plan_sort,
    .verify = verify_sort,
    .rank = 1,
    .work_exponent = 1,
    .default_n = 1 << 22,
};
