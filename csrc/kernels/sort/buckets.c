/* Bucket sort and sample ("quicker") sort. Each worker deals a block of keys into p buckets, and
 * then sorts one bucket. They differ in where the buckets part: at equal steps of value, which only
 * suits evenly spread keys, or at the quantiles of a sample, which suits any. */
#include <math.h>
#include <string.h>

#include "kernels/sort/sort.h"

enum { MOST_BUCKETS = 256, SAMPLE = 4096 };

typedef struct {
    const pl_sorting *sorting;
    int64_t buckets;
    int64_t splitters[MOST_BUCKETS]; /* each bucket's least key; the first is not used */
    int64_t *places; /* for each block and bucket: a count, and then where the next goes */
    parlab_array dealt;
    bool moving;
} dealing;

static int64_t bucket_of(const dealing *self, int64_t key) {
    int64_t low = 0, high = self->buckets;
    while (high - low > 1) {
        int64_t middle = (low + high) / 2;
        *(self->splitters[middle] <= key ? &low : &high) = middle;
    }
    return low;
}

static void deal_blocks(void *context, int worker, pl_range blocks) {
    (void)worker;
    dealing *self = context;
    const parlab_array *keys = &self->sorting->keys;
    for (int64_t block = blocks.first; block < blocks.end; block++) {
        int64_t *places = self->places + block * MOST_BUCKETS;
        pl_range range = pl_block_range(keys->length, self->buckets, block);
        for (int64_t i = range.first; i < range.end; i++) {
            int64_t key = pl_array_get(keys, i).integer, place = places[bucket_of(self, key)]++;
            if (self->moving)
                pl_array_set_integer(&self->dealt, place, key);
        }
    }
}

static pl_status sort_in_buckets(dealing *self, pl_error *error) {
    const pl_sorting *sorting = self->sorting;
    size_t table_bytes = (size_t)self->buckets * MOST_BUCKETS * sizeof(int64_t),
           bytes = pl_array_bytes(&sorting->keys);
    pl_status status =
        pl_workspace_reserve(sorting->job->workspace, (double)(table_bytes + bytes), error);
    if (status != PL_OK)
        return status;
    self->places = memset(sorting->job->workspace->data, 0, table_bytes);
    self->dealt = sorting->keys;
    self->dealt.data = (char *)self->places + table_bytes;
    status = pl_team_for(sorting->job->team, self->buckets, 1, deal_blocks, self, error);

    int64_t bounds[MOST_BUCKETS + 1] = {0};
    for (int64_t bucket = 0, next = 0; bucket < self->buckets; bounds[++bucket] = next) {
        for (int64_t block = 0; block < self->buckets; block++) {
            int64_t *place = &self->places[block * MOST_BUCKETS + bucket], count = *place;
            *place = next;
            next += count;
        }
    }
    self->moving = true;
    if (status == PL_OK)
        status = pl_team_for(sorting->job->team, self->buckets, 1, deal_blocks, self, error);
    if (status != PL_OK)
        return status;
    memcpy(sorting->keys.data, self->dealt.data, bytes);
    return pl_sort_parts(sorting, bounds, self->buckets, error);
}

static void take_sample(const pl_sorting *sorting, int64_t sample[SAMPLE]) {
    pl_draw_keys(sorting, (pl_range){0, sorting->keys.length}, sample, (pl_range){0, SAMPLE});
    pl_sort_sample(sample, SAMPLE);
}

pl_status pl_sample_sort(pl_sorting *sorting, pl_error *error) {
    dealing self = {sorting, .buckets = pl_min(sorting->job->team->p, MOST_BUCKETS)};
    int64_t sample[SAMPLE];
    take_sample(sorting, sample);
    for (int64_t bucket = 1; bucket < self.buckets; bucket++)
        self.splitters[bucket] = sample[SAMPLE * bucket / self.buckets];
    return sort_in_buckets(&self, error);
}

/* One key, which is also a value of the job's type. */
typedef union {
    int64_t i64;
    int32_t i32;
    double f64;
    float f32;
} element;

static double value_of(const pl_sorting *sorting, int64_t key) {
    parlab_array keys = sorting->keys, values = *sorting->job->out;
    keys.data = values.data = &(element){0};
    pl_array_set_integer(&keys, 0, key);
    return pl_array_get_real(&values, 0);
}

/* The key that has this share of the values from `low` to `high` before it. */
static int64_t key_between(const pl_sorting *sorting, double low, double high, double share) {
    double value = (1 - share) * low + share * high;
    if (!pl_dtype_is_float(sorting->job->out->dtype))
        return (int64_t)fmin(value, 0x1p63 - 1024);
    if (value < 0) /* as keys, the negative floats run backwards */
        value = low - value + fmin(high, 0);
    parlab_array keys = sorting->keys, values = *sorting->job->out;
    keys.data = values.data = &(element){0};
    pl_array_set_real(&values, 0, value);
    return pl_array_get(&keys, 0).integer;
}

pl_status pl_bucket_sort(pl_sorting *sorting, pl_error *error) {
    dealing self = {sorting, .buckets = pl_min(sorting->job->team->p, MOST_BUCKETS)};
    int64_t sample[SAMPLE];
    take_sample(sorting, sample);
    double low = INFINITY, high = -INFINITY;
    for (int64_t i = 0; i < SAMPLE; i++) {
        low = fmin(low, value_of(sorting, sample[i]));
        high = fmax(high, value_of(sorting, sample[i]));
    }
    self.splitters[0] = sample[0];
    for (int64_t bucket = 1; bucket < self.buckets; bucket++) {
        int64_t key = key_between(sorting, low, high, (double)bucket / (double)self.buckets);
        self.splitters[bucket] = pl_max(self.splitters[bucket - 1], key); /* despite infinities */
    }
    return sort_in_buckets(&self, error);
}
