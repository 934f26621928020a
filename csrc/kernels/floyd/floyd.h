/* All shortest paths, by Floyd and Warshall: n^3 additions and as many comparisons. Round k allows
 * paths through vertex k. A diagonal that turns negative shows a negative cycle. */
#ifndef PL_KERNELS_FLOYD_H
#define PL_KERNELS_FLOYD_H

#include "base/isa.h"
#include "kernels/kernel.h"

/* The tuned variant keeps the matrix as square tiles of this side, each contiguous. */
enum { PL_TILE = 64 };

/* c[i][j] = min(c[i][j], a[i][k] + b[k][j]) for all k of three tiles. `c` may be `a` or `b` if the
 * other is closed under that step. If all three are one tile, this closes it. Another tile must
 * follow `c` and `b`. */
typedef void pl_tile_relaxer(parlab_dtype dtype, void *c, const void *a, const void *b);
PL_DECLARE_FOR_EACH_ISA(pl_tile_relaxer, pl_relax_tile);

/* Works in place on job->out. */
pl_status pl_floyd_tuned(pl_job *job, pl_error *error);

pl_status pl_fail_bad_weight(pl_error *error);

/* `vertex` counts from 0. */
pl_status pl_fail_negative_cycle(pl_error *error, int64_t vertex);

#endif
