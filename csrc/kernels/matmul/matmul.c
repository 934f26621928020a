#include "kernels/matmul/matmul.h"

#include <math.h>

#include "kernels/residual.h"

/* A dot product for each cell. It walks down a column of B, and so misses the cache at each step.
 */
#define TEXTBOOK_CELLS(name, T)                                                                    \
    static void name(void *context, int worker, pl_range cells) {                                  \
        (void)worker;                                                                              \
        const pl_product *product = context;                                                       \
        const T *a = product->a.array.data, *b = product->b.array.data;                            \
        __typeof__(T) *c = product->c.array.data;                                                  \
        T alpha = (T)product->factors.alpha, beta = (T)product->factors.beta;                      \
        int64_t depth = product->a.array.cols, cols = product->c.array.cols;                       \
        for (int64_t cell = cells.first; cell < cells.end; cell++) {                               \
            int64_t i = cell / cols, j = cell % cols;                                              \
            T sum = 0;                                                                             \
            for (int64_t k = 0; k < depth; k++)                                                    \
                sum += a[i * depth + k] * b[k * cols + j];                                         \
            c[cell] = alpha * sum + (beta != 0 ? beta * c[cell] : 0);                              \
        }                                                                                          \
    }

TEXTBOOK_CELLS(textbook_f64, double)
TEXTBOOK_CELLS(textbook_f32, float)

static pl_status multiply_cells(pl_job *job, pl_error *error) {
    pl_product product = pl_product_of(job);
    int64_t piece = (1 << 18) / (job->in[0]->cols + 1);
    return pl_team_for(job->team, job->out->length, piece,
                       job->out->dtype == PARLAB_F64 ? textbook_f64 : textbook_f32, &product,
                       error);
}

static pl_status run_textbook(pl_job *job, pl_error *error) {
    return pl_run_staged(job, multiply_cells, error);
}

static pl_status run_in_order(pl_job *job, pl_error *error) {
    return pl_run_staged(job, pl_matmul_in_order, error);
}

static bool adds_to_out(const pl_job *job) {
    return job->options[PL_BETA].real != 0;
}

/* NULL if there is none. */
static const char *find_misfit(const parlab_array *a, const parlab_array *b) {
    if (!pl_dtype_is_float(a->dtype) || !pl_dtype_is_float(b->dtype))
        return "their elements must be f64 or f32";
    if (a->dtype != b->dtype)
        return "their element types must be the same";
    if (a->rank == 1 && b->rank == 1)
        return "one must be a matrix (see pl.kernels.dot)";
    if (b->rank == 1)
        return a->cols != b->length ? "a must have as many columns as b has elements" : NULL;
    if (a->rank == 1)
        return a->length != b->rows ? "a must have as many elements as b has rows" : NULL;
    return a->cols != b->rows ? "a must have as many columns as b has rows" : NULL;
}

static pl_status plan_matmul(const pl_job *job, pl_plan *plan, pl_error *error) {
    const parlab_array *a = job->in[0], *b = job->in[1];
    const char *misfit = find_misfit(a, b);
    char left[PL_LAYOUT_TEXT], right[PL_LAYOUT_TEXT];
    if (misfit != NULL)
        return pl_fail(error, PL_INVALID, "cannot multiply an %s by an %s: %s",
                       pl_describe_layout(a, left), pl_describe_layout(b, right), misfit);
    plan->result = a->rank == 2 && b->rank == 2
                       ? pl_matrix_layout(a->dtype, a->rows, b->cols)
                       : pl_vector_layout(a->dtype, a->rank == 1 ? b->cols : a->rows);
    double cells = (double)plan->result.rows * (double)plan->result.cols;
    double size = (double)pl_dtype_size(a->dtype), visits = adds_to_out(job) ? 2 : 1;
    plan->work =
        (pl_work){2 * cells * (double)a->cols,
                  ((double)a->length + (double)b->length + visits * cells) * size, cells * size};
    return PL_OK;
}

/* C x must be alpha A (B x). */
static pl_status verify_matmul(const pl_job *job, pl_error *error) {
    pl_residual residual;
    pl_status status = pl_start_residual(job, &residual, error);
    if (status != PL_OK)
        return status;
    pl_multiply_vector(job->in[1], residual.probe, residual.first);
    for (int64_t row = 0; row < job->in[1]->rows; row++)
        residual.first[row] *= job->options[PL_ALPHA].real;
    pl_multiply_vector(job->in[0], residual.first, residual.second);
    double roundings = 4 + 2 * sqrt((double)job->in[0]->cols);
    return pl_check_residual(job, &residual, residual.second, roundings, error);
}

const pl_kernel pl_matmul_kernel = {
    .name = "matmul",
    .inputs = {"a", "b"},
    .options = {[PL_ALPHA] = {"alpha", PL_OPTION_NUMBER, .help = "the factor of matmul's product",
                              .fallback.real = 1},
                [PL_BETA] = {"beta", PL_OPTION_NUMBER,
                             .help = "matmul adds its product to this multiple of out"}},
    .traits = PL_HAS_LOOP | PL_TAKES_OUT | PL_FOLLOWS_STRIDES,
    .variants = {{"tuned", pl_matmul_tuned, 0},
                 {"textbook", run_textbook, 0},
                 {"ikj", run_in_order, PL_IKJ},
                 {"jik", run_in_order, PL_JIK},
                 {"jki", run_in_order, PL_JKI},
                 {"kij", run_in_order, PL_KIJ},
                 {"kji", run_in_order, PL_KJI},
                 {"tiled", run_in_order, PL_TILED}},
    .plan = plan_matmul,
    .reads_out = adds_to_out,
    .verify = verify_matmul,
    .rank = 2,
    .work_exponent = 3,
    .default_n = 1024,
};
