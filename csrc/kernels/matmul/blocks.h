/* One worker's product, blocked for its caches. */
#ifndef PL_KERNELS_MATMUL_BLOCKS_H
#define PL_KERNELS_MATMUL_BLOCKS_H

#include <stdatomic.h>

#include "kernels/matmul/tiles.h"

typedef struct {
    const pl_matmul_routines *routines;
    bool is_narrow;
    pl_handling handling;        /* if it is not */
    int64_t rows, depth, cols;   /* the most in a block */
    int64_t band_rows;           /* the most that a worker claims of a block at once */
    int64_t b_bytes, room_bytes; /* for the copy of B, and for both copies; in whole cache lines */
} pl_blocking;

/* It suits this part and any smaller one. C has one column, or rows without gaps.
 * `out` is the whole of C, or NULL if that will be read again at once. */
void pl_choose_blocking(const pl_matmul_routines *routines, const pl_part *part,
                        const parlab_array *out, pl_blocking *blocking);

/* Cuts the blocks into bands of rows, so that workers can share the part. Returns how many bands
 * its C has, or 0 if it is too small to share. */
int64_t pl_choose_bands(const pl_part *part, pl_blocking *blocking);

/* For a band of C: how many terms of the sum it holds. Start it at 0. */
typedef _Atomic int64_t pl_progress;

/* Does the bands that no other worker does. `progress` has an element for each, or is NULL if the
 * part is not shared. A helper starts from the far end. It returns early if a stop is requested. */
void pl_multiply_blocks(const pl_blocking *blocking, const pl_part *part, pl_progress *progress,
                        bool is_helper, char *room, const pl_stop *stop);

#endif
