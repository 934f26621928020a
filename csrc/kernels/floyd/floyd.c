#include "kernels/floyd/floyd.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>

pl_status pl_fail_bad_weight(pl_error *error) {
    return pl_fail(error, PL_INVALID, "a weight must be a finite number, or math.huge for no edge");
}

pl_status pl_fail_negative_cycle(pl_error *error, int64_t vertex) {
    return pl_fail(error, PL_SYSTEM, "there is a negative cycle through vertex %" PRId64,
                   vertex + 1);
}

typedef struct {
    const pl_job *job;
    int64_t k;
    atomic_bool has_bad_weight;
} paths;

/* Row k does not change in round k, so the others can read it while they do. */
#define ROW_FUNCTIONS(T)                                                                           \
    static void copy_rows_##T(void *context, int worker, pl_range rows) {                          \
        (void)worker;                                                                              \
        paths *self = context;                                                                     \
        int64_t n = self->job->out->cols;                                                          \
        const T *from = self->job->in[0]->data;                                                    \
        bool good = true;                                                                          \
        for (int64_t cell = rows.first * n; cell < rows.end * n; cell++) {                         \
            ((T *)self->job->out->data)[cell] = from[cell];                                        \
            good &= from[cell] > -INFINITY;                                                        \
        }                                                                                          \
        for (int64_t i = rows.first; i < rows.end; i++)                                            \
            ((T *)self->job->out->data)[i * n + i] = from[i * n + i] < 0 ? from[i * n + i] : 0;    \
        if (!good)                                                                                 \
            self->has_bad_weight = true;                                                           \
    }                                                                                              \
    static void relax_rows_##T(void *context, int worker, pl_range rows) {                         \
        (void)worker;                                                                              \
        const paths *self = context;                                                               \
        int64_t n = self->job->out->cols, k = self->k;                                             \
        __typeof__(T) *d = self->job->out->data;                                                   \
        for (int64_t i = rows.first; i < rows.end; i++)                                            \
            for (int64_t j = 0; i != k && j < n; j++)                                              \
                if (d[i * n + k] + d[k * n + j] < d[i * n + j])                                    \
                    d[i * n + j] = d[i * n + k] + d[k * n + j];                                    \
    }
ROW_FUNCTIONS(double)
ROW_FUNCTIONS(float)

enum { TUNED, TEXTBOOK };

static pl_status run_textbook(pl_job *job, pl_error *error) {
    paths self = {job, 0, false};
    int64_t n = job->out->rows, piece = (1 << 19) / (n + 1);
    bool is_f64 = job->out->dtype == PARLAB_F64;
    pl_status status =
        pl_team_for(job->team, n, piece, is_f64 ? copy_rows_double : copy_rows_float, &self, error);
    if (self.has_bad_weight)
        return pl_fail_bad_weight(error);
    for (; status == PL_OK && self.k < n; self.k++) {
        if (pl_array_get_real(job->out, self.k * n + self.k) < 0)
            return pl_fail_negative_cycle(error, self.k);
        status = pl_team_for(job->team, n, piece, is_f64 ? relax_rows_double : relax_rows_float,
                             &self, error);
    }
    return status;
}

static pl_status plan_floyd(const pl_job *job, pl_plan *plan, pl_error *error) {
    const parlab_array *d = job->in[0];
    double n = (double)d->rows;
    *plan = (pl_plan){*d, .work = pl_work_on(d, 2 * n, job->mode == TEXTBOOK ? n + 1 : 1, 1)};
    char layout[PL_LAYOUT_TEXT];
    if (d->rank == 2 && d->rows != d->cols)
        return pl_fail(error, PL_INVALID, "d must be square, got an %s",
                       pl_describe_layout(d, layout));
    return pl_require_float_matrix(d, "d", error);
}

/* With positive weights, the distances from a vertex are right if each is the best of its ways in
 * (Bellman's equations). A few vertices are checked, in O(n^2) each. */
static pl_status verify_floyd(const pl_job *job, pl_error *error) {
    enum { SOURCES = 5 };
    int64_t n = job->out->rows;
    double tolerance = job->out->dtype == PARLAB_F32 ? 1e-5 : 1e-13;
    bool right = true;
    for (int64_t source = 0; source < n; source += pl_ceil_div(n, SOURCES)) {
        for (int64_t j = 0; j < n; j++) {
            double best = j == source ? 0 : INFINITY;
            for (int64_t k = 0; k < n; k++)
                if (k != j)
                    best = fmin(best, pl_array_get_real(job->out, source * n + k) +
                                          pl_array_get_real(job->in[0], k * n + j));
            right = right &&
                    fabs(pl_array_get_real(job->out, source * n + j) - best) <= tolerance * best;
        }
    }
    return pl_verdict_on_result(right, error);
}

const pl_kernel pl_floyd_kernel = {
    .name = "floyd_warshall",
    .inputs = {"d"},
    .traits = PL_HAS_LOOP | PL_TAKES_OUT,
    .variants = {{"tuned", pl_floyd_tuned, TUNED}, {"textbook", run_textbook, TEXTBOOK}},
    .default_scheme = PL_GUIDED,
    .plan = plan_floyd,
    .verify = verify_floyd,
    .rank = 2,
    .work_exponent = 3,
    .default_n = 768,
};
