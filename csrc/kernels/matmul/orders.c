/* The three loops of the product in each order, and in tiles. They do the same arithmetic, and
 * differ only in how they walk through memory. Each worker runs them on its own rows of C. */
#include "kernels/matmul/matmul.h"

enum { TILE = 64 };

#define FOR(index) for (int64_t index = index##s.first; (index) < index##s.end; (index)++)
#define ADD c[i * cols + j] += alpha * a[i * depth + k] * b[k * cols + j]

// clang-format off
#define ORDERS(T)                                                                                  \
    static void scale_##T(const pl_product *product, pl_range is) {                                \
        __typeof__(T) *c = product->c.array.data, beta = (T)product->factors.beta;                 \
        pl_range cells = {is.first * product->c.array.cols, is.end * product->c.array.cols};       \
        FOR(cell) c[cell] = beta != 0 ? beta * c[cell] : 0;                                        \
    }                                                                                              \
    static void multiply_##T(const pl_product *product, pl_loop_order order,                       \
                             pl_range is, pl_range js, pl_range ks) {                              \
        const T *a = product->a.array.data, *b = product->b.array.data;                            \
        __typeof__(T) *c = product->c.array.data, alpha = (T)product->factors.alpha;               \
        int64_t depth = product->a.array.cols, cols = product->c.array.cols;                       \
        switch (order) {                                                                           \
        case PL_JIK: FOR(j) FOR(i) FOR(k) ADD; break;                                              \
        case PL_JKI: FOR(j) FOR(k) FOR(i) ADD; break;                                              \
        case PL_KIJ: FOR(k) FOR(i) FOR(j) ADD; break;                                              \
        case PL_KJI: FOR(k) FOR(j) FOR(i) ADD; break;                                              \
        default:     FOR(i) FOR(k) FOR(j) ADD; break;                                              \
        }                                                                                          \
    }
// clang-format on
ORDERS(double) // NOLINT(readability-function-cognitive-complexity): five plain nests
ORDERS(float)  // NOLINT(readability-function-cognitive-complexity)

static pl_range part_of(int64_t first, int64_t size, int64_t end) {
    return (pl_range){first, pl_min(first + size, end)};
}

/* The outermost loop goes one step at a time, to look for a stop; the tiled order, all three loops
 * a tile at a time. */
static void multiply_rows(void *context, int worker, pl_range rows) {
    (void)worker;
    const pl_job *job = context;
    pl_loop_order order = (pl_loop_order)job->mode;
    pl_product product = pl_product_of(job);
    int64_t cols = product.c.array.cols, depth = product.a.array.cols;
    bool is_f64 = job->out->dtype == PARLAB_F64;
    (is_f64 ? scale_double : scale_float)(&product, rows);
    int64_t i_step = order == PL_TILED ? TILE : order == PL_IKJ ? 1 : product.c.array.rows;
    int64_t j_step = order == PL_TILED ? TILE : order == PL_JIK || order == PL_JKI ? 1 : cols;
    int64_t k_step = order == PL_TILED ? TILE : order == PL_KIJ || order == PL_KJI ? 1 : depth;
    for (int64_t i = rows.first; i < rows.end; i += i_step)
        for (int64_t k = 0; k < depth; k += k_step)
            for (int64_t j = 0; j < cols && !pl_stop_requested(&job->team->stop); j += j_step)
                (is_f64 ? multiply_double
                        : multiply_float)(&product, order, part_of(i, i_step, rows.end),
                                          part_of(j, j_step, cols), part_of(k, k_step, depth));
}

pl_status pl_matmul_in_order(pl_job *job, pl_error *error) {
    int64_t rows = job->in[0]->rows;
    return pl_team_for(job->team, rows, rows, multiply_rows, job, error);
}
