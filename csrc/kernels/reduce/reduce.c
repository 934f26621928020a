/* How the workers' results become one, and the four kernels. */
#include "kernels/reduce/reduce.h"

#include <float.h>
#include <math.h>
#include <stdalign.h>
#include <string.h>

enum { COMBINE, REPRODUCIBLE }; /* their options */
enum { LINEAR, TREE };

/* A reproducible reduction takes blocks of this size, whatever p is, and combines them in order. */
enum { PIECE = 1 << 21, FIXED_BLOCK = 1 << 16 };

/* Each has a cache line to itself, or workers with small chunks would fight over it. */
typedef struct {
    alignas(PL_CACHE_LINE) pl_scalar value;
    bool is_set;
} partial;

typedef struct {
    const pl_job *job;
    pl_reduction operation;
    pl_range_reducer *reducer;
    partial *partials; /* for each worker, or for each fixed block */
    int64_t count;     /* of those */
    int64_t stride;    /* between the two that this round of the tree combines */
} reduction;

pl_scalar pl_identity_of(pl_reduction operation, parlab_dtype dtype) {
    static const int64_t largest[PL_DTYPE_COUNT] = {
        [PARLAB_I64] = INT64_MAX, [PARLAB_I32] = INT32_MAX, [PARLAB_U8] = UINT8_MAX};
    bool is_float = pl_dtype_is_float(dtype);
    if (operation == PL_MIN)
        return is_float ? (pl_scalar){.real = INFINITY} : (pl_scalar){.integer = largest[dtype]};
    if (operation == PL_MAX)
        return is_float ? (pl_scalar){.real = -INFINITY}
                        : (pl_scalar){.integer = dtype == PARLAB_U8 ? 0 : -largest[dtype] - 1};
    return is_float ? (pl_scalar){.real = operation == PL_PRODUCT}
                    : (pl_scalar){.integer = operation == PL_PRODUCT};
}

static pl_scalar combine(pl_reduction operation, parlab_dtype dtype, pl_scalar a, pl_scalar b) {
    return pl_join_totals(operation, pl_dtype_is_float(dtype), a, b);
}

static void add_to(const reduction *self, partial *into, pl_scalar value) {
    into->value = into->is_set
                      ? combine(self->operation, self->job->in[0]->dtype, into->value, value)
                      : value;
    into->is_set = true;
}

static void merge(const reduction *self, partial *into, const partial *other) {
    if (other->is_set)
        add_to(self, into, other->value);
}

static pl_scalar reduce_range(const reduction *self, pl_range range) {
    const parlab_array *const *in = self->job->in;
    return self->reducer(self->operation, in[0], in[self->operation == PL_DOT], range);
}

static void reduce_piece(void *context, int worker, pl_range range) {
    const reduction *self = context;
    add_to(self, &self->partials[worker], reduce_range(self, range));
}

static void reduce_blocks(void *context, int worker, pl_range blocks) {
    (void)worker;
    const reduction *self = context;
    for (int64_t block = blocks.first; block < blocks.end; block++) {
        int64_t end = pl_min((block + 1) * FIXED_BLOCK, self->job->in[0]->length);
        add_to(self, &self->partials[block],
               reduce_range(self, (pl_range){block * FIXED_BLOCK, end}));
    }
}

static void combine_pairs(void *context, int worker, pl_range pairs) {
    (void)worker;
    const reduction *self = context;
    for (int64_t pair = pairs.first; pair < pairs.end; pair++) {
        partial *left = &self->partials[2 * pair * self->stride];
        merge(self, left, left + self->stride);
    }
}

/* One thread in p - 1 steps, or the team in log2 p rounds. */
static pl_status combine_partials(reduction *self, pl_error *error) {
    if (self->job->options[COMBINE].integer == LINEAR) {
        for (int64_t i = 1; i < self->count; i++)
            merge(self, self->partials, self->partials + i);
        return PL_OK;
    }
    pl_status status = PL_OK;
    for (self->stride = 1; status == PL_OK && self->stride < self->count; self->stride *= 2) {
        int64_t pairs = pl_ceil_div(self->count - self->stride, 2 * self->stride);
        status = pl_team_for(self->job->team, pairs, PIECE, combine_pairs, self, error);
    }
    return status;
}

static pl_status reduce(pl_job *job, pl_range_reducer *reducer, pl_error *error) {
    int64_t length = job->in[0]->length, blocks = pl_ceil_div(length, FIXED_BLOCK);
    bool reproducible = job->options[REPRODUCIBLE].integer;
    reduction self = {job, (pl_reduction)job->mode, reducer,
                      .count = reproducible ? pl_max(1, blocks) : job->team->p};
    size_t bytes = (size_t)self.count * sizeof(partial);
    pl_status status = pl_workspace_reserve(job->workspace, (double)bytes, error);
    if (status != PL_OK)
        return status;
    self.partials = memset(job->workspace->data, 0, bytes);
    status = reproducible
                 ? pl_team_for(job->team, blocks, PIECE / FIXED_BLOCK, reduce_blocks, &self, error)
                 : pl_team_for(job->team, length, PIECE, reduce_piece, &self, error);
    if (status == PL_OK)
        status = combine_partials(&self, error);
    job->result = pl_unify_nan(job->in[0]->dtype, self.partials[0].value);
    return status;
}

static pl_status run_tuned(pl_job *job, pl_error *error) {
    return reduce(job, PL_FOR_CHOSEN_ISA(pl_reduce_tuned), error);
}

static pl_status run_textbook(pl_job *job, pl_error *error) {
    return reduce(job, pl_reduce_textbook, error);
}

static pl_status plan_reduction(const pl_job *job, pl_plan *plan, pl_error *error) {
    const parlab_array *a = job->in[0];
    double inputs = job->mode == PL_DOT ? 2 : 1;
    *plan = (pl_plan){{.dtype = a->dtype}, .work = pl_work_on(a, inputs, inputs, 0)};
    if (job->mode == PL_DOT)
        return pl_require_same_layout(job, error);
    if (job->mode != PL_SUM && a->length == 0)
        return pl_fail(error, PL_INVALID, "a must not be empty");
    return PL_OK;
}

static pl_scalar term(const pl_job *job, int64_t i) {
    pl_scalar a = pl_array_get(job->in[0], i);
    if (job->mode != PL_DOT)
        return a;
    pl_scalar b = pl_array_get(job->in[1], i);
    return pl_dtype_is_float(job->in[0]->dtype) ? (pl_scalar){.real = a.real * b.real}
                                                : (pl_scalar){.bits = a.bits * b.bits};
}

static pl_status verify_reduction(const pl_job *job, pl_error *error) {
    const parlab_array *a = job->in[0];
    pl_scalar expected = term(job, a->length - 1);
    for (int64_t i = a->length - 2; i >= 0; i--)
        expected = combine((pl_reduction)job->mode, a->dtype, expected, term(job, i));
    double tolerance = 4 * sqrt((double)a->length) * (job->lacks_f64 ? FLT_EPSILON : DBL_EPSILON);
    return pl_verdict_on_result(pl_dtype_is_float(a->dtype)
                                    ? fabs(job->result.real - expected.real) <=
                                          tolerance * expected.real
                                    : job->result.integer == expected.integer,
                                error);
}

static const char *const combinations[] = {[LINEAR] = "linear", [TREE] = "tree", NULL};

#define REDUCTION(kernel_name, operation, ...)                                                     \
    {                                                                                              \
        .name = (kernel_name), .inputs = {__VA_ARGS__},                                            \
        .options = {[COMBINE] = {"combine", PL_OPTION_CHOICE,                                      \
                                 "how a reduction joins its threads' results",                     \
                                 .choices = combinations, .needs = PL_ON_THREADS},                 \
                    [REPRODUCIBLE] = {"reproducible", PL_OPTION_FLAG,                              \
                                      "a reduction gives the same bits for every p",               \
                                      .needs = PL_ON_THREADS}},                                    \
        .traits = PL_HAS_LOOP,                                                                     \
        .variants = {{"tuned", run_tuned, operation}, {"textbook", run_textbook, operation}},      \
        .plan = plan_reduction, .verify = verify_reduction, .rank = 1, .work_exponent = 1,         \
        .default_n = 1 << 25,                                                                      \
    }

const pl_kernel pl_sum_kernel = REDUCTION("sum", PL_SUM, "a");
const pl_kernel pl_dot_kernel = REDUCTION("dot", PL_DOT, "a", "b");
const pl_kernel pl_min_kernel = REDUCTION("min", PL_MIN, "a");
const pl_kernel pl_max_kernel = REDUCTION("max", PL_MAX, "a");
