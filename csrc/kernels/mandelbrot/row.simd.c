/* Several vectors of neighbouring cells step together, which hides each one's latency. The Makefile
 * keeps multiplications and additions apart here: fused, they would round to another picture. */
#include "base/simd.h"
#include "kernels/mandelbrot/mandelbrot.h"

enum { VECTORS = 3, STEPS_BETWEEN_TESTS = 4 };

#define GROUP (VECTORS * PL_LANES(double))

static bool any_lane(const lanes_double inside[VECTORS]) {
    lanes_double merged = inside[0] | inside[1] | inside[2];
    int64_t any = 0;
    for (int lane = 0; lane < PL_LANES(double); lane++)
        any |= merged[lane];
    return any != 0;
}

static void count_steps(const vector_double *real, double imaginary, int64_t most,
                        lanes_double *steps) {
    vector_double x[VECTORS] = {0}, y[VECTORS] = {0};
    lanes_double inside[VECTORS], counts[VECTORS] = {0};
    for (int v = 0; v < VECTORS; v++)
        inside[v] = ~counts[v];
    for (int64_t step = 0; step < most && (step % STEPS_BETWEEN_TESTS != 0 || any_lane(inside));
         step++) {
        PL_UNROLLED
        for (int v = 0; v < VECTORS; v++) {
            vector_double xx = x[v] * x[v], yy = y[v] * y[v];
            inside[v] &= xx + yy <= 4;
            counts[v] -= inside[v]; /* true is -1 */
            y[v] = 2 * x[v] * y[v] + imaginary;
            x[v] = xx - yy + real[v];
        }
    }
    for (int v = 0; v < VECTORS; v++)
        steps[v] = counts[v];
}

void PL_FOR_THIS_ISA(pl_mandelbrot_tuned_row)(const pl_job *job, int64_t row) {
    int64_t n = job->size;
    for (int64_t first = 0; first < n && !pl_stop_requested(&job->team->stop); first += GROUP) {
        double real[GROUP];
        int64_t steps[GROUP];
        for (int i = 0; i < GROUP; i++)
            real[i] = pl_mandelbrot_real(first + i, n);
        count_steps((const vector_double *)real, pl_mandelbrot_imaginary(row, n),
                    pl_most_steps(job), (lanes_double *)steps);
        for (int64_t i = 0; i < pl_min(GROUP, n - first); i++)
            ((int32_t *)job->out->data)[row * n + first + i] = (int32_t)steps[i];
    }
}
