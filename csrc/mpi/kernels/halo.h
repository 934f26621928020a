/* The halo exchange of all stencils. A rank gets a halo of h cells from its eight neighbours, and
 * can then take h steps alone. That sends the same bytes as a halo of one cell for each step, but
 * for the corners, in an h-th of the messages.
 *
 * To overlap, a rank steps the cells that need no halo while the halo travels. */
#ifndef PL_MPI_KERNELS_HALO_H
#define PL_MPI_KERNELS_HALO_H

#include "base/arena.h"
#include "kernels/stencil/stencil.h"
#include "mpi/kernels/kernels.h"

enum { PL_DIRECTIONS = PL_SIDES * PL_SIDES };

typedef struct {
    const pl_distributed_job *job;
    int64_t depth;                      /* the most steps between two exchanges */
    int neighbours[PL_SIDES][PL_SIDES]; /* where `halo` has a block */
    pl_halo halo;
    pl_exchange exchange;
    MPI_Request requests[2 * PL_DIRECTIONS * PL_REQUESTS_PER_BLOCK];
} pl_halo_exchange;

typedef struct {
    pl_range rows, cols;
} pl_rectangle;

/* Finds the neighbours of this rank's part, and takes room for their cells from the arena. */
pl_status pl_prepare_halo(pl_halo_exchange *self, const pl_distributed_job *job, parlab_dtype dtype,
                          pl_arena *arena, pl_error *error);

/* The cells of the part that the neighbour in a direction needs. */
pl_rectangle pl_edge_cells(const pl_halo_exchange *self, int down, int across, int64_t depth);

/* Sends those of `grid`, which has the part's shape. pl_finish_exchange then fills the halo. */
void pl_start_halo(pl_halo_exchange *self, const parlab_array *grid, int64_t depth);

/* The cells to take so many steps on while the halo travels: none, unless the job overlaps. */
pl_rectangle pl_inner_cells(const pl_halo_exchange *self, int64_t steps);

/* The rest of a grid, around `inner`. */
enum { PL_FRAME_PIECES = 4 };
void pl_frame(pl_rectangle inner, int64_t rows, int64_t cols, pl_rectangle frame[PL_FRAME_PIECES]);

/* Takes all the steps of blur or Jacobi, in one pass of the tuned kernel for each exchange. */
pl_status pl_run_passes_with_halo(pl_halo_exchange *self, pl_error *error);

#endif
