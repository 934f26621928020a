/* The board of the tuned Life: a bit for each cell, so that one word's logic steps 64 of them. */
#ifndef PL_KERNELS_STENCIL_LIFE_H
#define PL_KERNELS_STENCIL_LIFE_H

#include "kernels/stencil/stencil.h"

/* It holds the job's grid, and may have margins around that for a halo. The job's boundary applies
 * at the edges of the board. */
typedef struct {
    const pl_job *job;
    int64_t rows, cols; /* with the margins */
    int64_t top, left;  /* where the grid starts; `left` is a multiple of 64 */
    int64_t words;      /* of a row */
    uint64_t *now, *next, *scratch;
} pl_life_board;

/* Sets the last four fields, and reads the job's input into its workspace. */
pl_status pl_pack_board(pl_life_board *board, pl_error *error);
pl_status pl_unpack_board(pl_life_board *board, pl_error *error);

/* Computes at least these cells of the next generation, which pl_turn_board makes the present. */
pl_status pl_step_board(const pl_life_board *board, pl_range rows, pl_range cols, pl_error *error);
void pl_turn_board(pl_life_board *board);

/* So many whole generations. */
pl_status pl_play_board(pl_life_board *board, int64_t steps, pl_error *error);

/* Between some cells of a row and bytes of 0 or 1. */
void pl_get_cells(const pl_life_board *board, int64_t row, pl_range cols, uint8_t *bytes);
void pl_set_cells(const pl_life_board *board, int64_t row, pl_range cols, const uint8_t *bytes);

#endif
