/* The upper half of the Mandelbrot set, as an n x n matrix of how many steps of z = z^2 + c stay
 * within |z| <= 2. The lower rows hold most of the set, so they cost far more than the upper ones.
 */
#ifndef PL_KERNELS_MANDELBROT_H
#define PL_KERNELS_MANDELBROT_H

#include "base/isa.h"
#include "kernels/kernel.h"

static inline int64_t pl_most_steps(const pl_job *job) {
    return job->options[0].integer;
}

/* The middles of the cells, from -2 to 0.5 across and from 1.25 down to 0. */
static inline double pl_mandelbrot_real(int64_t col, int64_t n) {
    return -2 + 2.5 * ((double)col + 0.5) / (double)n;
}

static inline double pl_mandelbrot_imaginary(int64_t row, int64_t n) {
    return 1.25 - 1.25 * ((double)row + 0.5) / (double)n;
}

typedef void pl_mandelbrot_row(const pl_job *job, int64_t row);
PL_DECLARE_FOR_EACH_ISA(pl_mandelbrot_row, pl_mandelbrot_tuned_row);

#endif
