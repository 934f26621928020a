/* Stencils, repeated. Each step makes every cell a function of its 3x3 box:
 *
 *     blur    the mean of all nine; 9 flops
 *     jacobi  the mean of the four beside it, which relaxes Laplace's equation; 4 flops
 *     life    Conway's rule
 */
#ifndef PL_KERNELS_STENCIL_H
#define PL_KERNELS_STENCIL_H

#include <math.h>

#include "base/isa.h"
#include "kernels/kernel.h"

typedef enum { PL_BLUR, PL_JACOBI, PL_LIFE } pl_rule;

enum { PL_STENCIL_STEPS, PL_STENCIL_BOUNDARY, PL_STENCIL_PARTITION }; /* their options */

static inline int64_t pl_steps_of(const pl_job *job) {
    return job->options[PL_STENCIL_STEPS].integer;
}

static inline pl_boundary pl_boundary_of(const pl_job *job) {
    return (pl_boundary)job->options[PL_STENCIL_BOUNDARY].integer;
}

/* The index that stands for `i`, which is at most `count` outside [0, count). A clamped grid goes
 * on as its mirror image. */
static inline int64_t pl_neighbour(int64_t i, int64_t count, pl_boundary boundary) {
    if (i < 0)
        return boundary == PL_WRAP ? i + count : -1 - i;
    if (i >= count)
        return boundary == PL_WRAP ? i - count : 2 * count - 1 - i;
    return i;
}

enum { PL_BEFORE, PL_INSIDE, PL_AFTER, PL_SIDES };

/* The cells around a grid that is a part of a larger one, as a matrix for each side and corner. A
 * block is NULL where the job's boundary applies. */
typedef struct pl_halo {
    int64_t depth;
    void *blocks[PL_SIDES][PL_SIDES]; /* by the side down, and then across */
} pl_halo;

/* Where the value of a cell lies that may be outside `grid`, which has the layout of job->out. A
 * clamped grid goes on as its mirror image. */
const void *pl_find_cell(const pl_job *job, const void *grid, int64_t row, int64_t col);

/* One trip over the whole grid, from one buffer to another. The job's mode is its rule. */
typedef struct {
    const pl_job *job;
    const void *from;
    void *to;
    int64_t steps;
    void *scratch; /* what the variant asked for */
} pl_stencil_pass;

/* Runs the job as `passes` calls of `run_pass`, which share its steps evenly. */
pl_status pl_run_passes(pl_job *job, int64_t passes, double scratch_bytes,
                        pl_status (*run_pass)(pl_stencil_pass *, pl_error *), pl_error *error);

/* The plain loops, with the rows dealt out, with each row's columns dealt out, or on a grid
 * partition. */
pl_status pl_stencil_by_rows(pl_job *job, pl_error *error);
pl_status pl_stencil_by_columns(pl_job *job, pl_error *error);
pl_status pl_stencil_by_partition(pl_job *job, pl_error *error);

pl_status pl_stencil_tuned(pl_job *job, pl_error *error); /* for blur and jacobi */
pl_status pl_life_tuned(pl_job *job, pl_error *error);

/* Checks that cost less than running the stencil. */
pl_status pl_verify_mean(const pl_job *job, pl_error *error); /* blur and jacobi */
pl_status pl_verify_life(const pl_job *job, pl_error *error);

enum { PL_BAND_ROWS = 8, PL_MOST_STEPS_PER_PASS = 24 };

/* The parts of pl_stencil_tuned: how many steps it takes at once on such a grid, the scratch space
 * for that, and a pass that writes only these cells. */
int64_t pl_steps_per_pass(int64_t rows, int64_t cols);
double pl_tuned_scratch_bytes(const pl_job *job);
pl_status pl_step_rectangle(const pl_stencil_pass *pass, pl_range rows, pl_range cols,
                            pl_error *error);

/* PL_BAND_ROWS rows, each of a multiple of the cache line. A folded row is cut into a piece for
 * each lane, and vector j has cell j of each piece (Henretty et al., 2011). */
typedef struct {
    char *rows;
    int64_t row_bytes;
    bool is_folded;
} pl_band;

/* One step on a band, in place. `remembered` holds the two rows above the band, and gets its last
 * two. Row i becomes the step of row i - 1, but for its two end cells. A row's worth of bytes at
 * `fetch` are brought into the cache meanwhile. */
typedef void pl_band_step(const pl_job *job, const pl_band *band, void *remembered,
                          const char *fetch);
PL_DECLARE_FOR_EACH_ISA(pl_band_step, pl_step_band);

enum { PL_LEAST_FOLDED_BYTES = 1024 }; /* as many of the widest vectors as they have lanes */

typedef void pl_row_folding(const pl_job *job, void *to, const void *from, int64_t bytes,
                            bool unfolds);
PL_DECLARE_FOR_EACH_ISA(pl_row_folding, pl_fold_row);

/* Unlike fmax it keeps a NaN, which must not pass for convergence. */
static inline double pl_worse_residual(double a, double b) {
    return isnan(b) || b > a ? b : a;
}

/* The most that one more Jacobi step would change a cell in this row of job->out. */
typedef double pl_row_residual(const pl_job *job, int64_t row);
PL_DECLARE_FOR_EACH_ISA(pl_row_residual, pl_jacobi_residual);

/* One generation of `words` words of 64 cells. It reads one word beyond them on both sides. */
typedef void pl_life_words(const uint64_t *above, const uint64_t *here, const uint64_t *below,
                           uint64_t *to, int64_t words);
PL_DECLARE_FOR_EACH_ISA(pl_life_words, pl_step_life);

#endif
