/* All shortest paths, by Floyd and Warshall: n^3 additions and as many comparisons. Round k allows
 * paths through vertex k. A diagonal that turns negative shows a negative cycle. */
#ifndef PL_KERNELS_FLOYD_H
#define PL_KERNELS_FLOYD_H

#include "base/isa.h"
#include "kernels/kernel.h"

/* The tuned variant keeps the matrix as square tiles of this side, each contiguous. */
enum { PL_TILE = 64 };

/* c[i][j] = min(c[i][j], a[i][k] + b[k][j]) for all k of three tiles. `c` may be `a` or `b` if the
 * other is closed under that step. If all three are one tile, this closes it. */
typedef struct {
    void *c;
    const void *a, *b;
} pl_relaxation;

/* The tiles of `next` are brought into the cache meanwhile. */
typedef void pl_tile_relaxer(parlab_dtype dtype, pl_relaxation now, pl_relaxation next);
PL_DECLARE_FOR_EACH_ISA(pl_tile_relaxer, pl_relax_tile);

/* Between a tile and the cells of a matrix from (top, left) on. Vertices beyond the matrix have no
 * edges, and no vertex is further than 0 from itself. The loader returns whether every weight is
 * valid. */
typedef bool pl_tile_loader(void *tile, const parlab_array *d, int64_t top, int64_t left);
typedef void pl_tile_storer(const void *tile, parlab_array *d, int64_t top, int64_t left);
PL_DECLARE_FOR_EACH_ISA(pl_tile_loader, pl_load_tile);
PL_DECLARE_FOR_EACH_ISA(pl_tile_storer, pl_store_tile);

pl_job_runner pl_floyd_tuned;

pl_status pl_fail_bad_weight(pl_error *error);

/* `vertex` counts from 0. */
pl_status pl_fail_negative_cycle(pl_error *error, int64_t vertex);

#endif
