#include "kernels/matmul/matmul.h"

#include <math.h>

#include "kernels/residual.h"

/* A dot product for each cell. It walks down a column of B, and so misses the cache at each step.
 */
#define TEXTBOOK_CELLS(name, T)                                                                    \
    static void name(void *context, int worker, pl_range cells) {                                  \
        (void)worker;                                                                              \
        const pl_job *job = context;                                                               \
        const T *a = job->in[0]->data, *b = job->in[1]->data;                                      \
        int64_t depth = job->in[0]->cols, cols = job->out->cols;                                   \
        for (int64_t cell = cells.first; cell < cells.end; cell++) {                               \
            int64_t i = cell / cols, j = cell % cols;                                              \
            T sum = 0;                                                                             \
            for (int64_t k = 0; k < depth; k++)                                                    \
                sum += a[i * depth + k] * b[k * cols + j];                                         \
            ((T *)job->out->data)[cell] = sum;                                                     \
        }                                                                                          \
    }

TEXTBOOK_CELLS(textbook_f64, double)
TEXTBOOK_CELLS(textbook_f32, float)

static pl_status run_textbook(pl_job *job, pl_error *error) {
    int64_t piece = (1 << 18) / (job->in[0]->cols + 1);
    return pl_team_for(job->team, job->out->length, piece,
                       job->out->dtype == PARLAB_F64 ? textbook_f64 : textbook_f32, job, error);
}

static pl_status plan_matmul(const pl_job *job, pl_plan *plan, pl_error *error) {
    const parlab_array *a = job->in[0], *b = job->in[1];
    if (pl_require_float_matrix(a, "a", error) != PL_OK ||
        pl_require_float_matrix(b, "b", error) != PL_OK)
        return PL_INVALID;
    if (a->dtype != b->dtype || a->cols != b->rows) {
        char left[PL_LAYOUT_TEXT], right[PL_LAYOUT_TEXT];
        return pl_fail(error, PL_INVALID, "cannot multiply an %s by an %s: %s",
                       pl_describe_layout(a, left), pl_describe_layout(b, right),
                       a->dtype != b->dtype ? "their element types must be the same"
                                            : "a must have as many columns as b has rows");
    }
    double cells = (double)a->rows * (double)b->cols;
    plan->result = pl_matrix_layout(a->dtype, a->rows, b->cols);
    double size = (double)pl_dtype_size(a->dtype);
    plan->work = (pl_work){2 * cells * (double)a->cols,
                           ((double)a->length + (double)b->length + cells) * size, cells * size};
    return PL_OK;
}

/* C x must be A (B x). */
static pl_status verify_matmul(const pl_job *job, pl_error *error) {
    pl_residual residual;
    pl_status status = pl_start_residual(job, &residual, error);
    if (status != PL_OK)
        return status;
    pl_multiply_vector(job->in[1], residual.probe, residual.first);
    pl_multiply_vector(job->in[0], residual.first, residual.second);
    double roundings = 4 + 2 * sqrt((double)job->in[0]->cols);
    return pl_check_residual(job, &residual, residual.second, roundings, error);
}

const pl_kernel pl_matmul_kernel = {
    .name = "matmul",
    .inputs = {"a", "b"},
    .traits = PL_HAS_LOOP | PL_TAKES_OUT,
    .variants = {{"tuned", pl_matmul_tuned, 0},
                 {"textbook", run_textbook, 0},
                 {"ikj", pl_matmul_in_order, PL_IKJ},
                 {"jik", pl_matmul_in_order, PL_JIK},
                 {"jki", pl_matmul_in_order, PL_JKI},
                 {"kij", pl_matmul_in_order, PL_KIJ},
                 {"kji", pl_matmul_in_order, PL_KJI},
                 {"tiled", pl_matmul_in_order, PL_TILED}},
    .plan = plan_matmul,
    .verify = verify_matmul,
    .rank = 2,
    .work_exponent = 3,
    .default_n = 1024,
};
