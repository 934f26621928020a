/* One worker's product, blocked for its caches. */
#ifndef PL_KERNELS_MATMUL_BLOCKS_H
#define PL_KERNELS_MATMUL_BLOCKS_H

#include "kernels/matmul/tiles.h"

typedef struct {
    const pl_matmul_routines *routines;
    bool is_narrow;
    pl_handling handling;        /* if it is not */
    int64_t rows, depth, cols;   /* the most in a block */
    int64_t b_bytes, room_bytes; /* for the copy of B, and for both copies; in whole cache lines */
} pl_blocking;

/* It suits this part and any smaller one. C has one column, or rows without gaps.
 * `may_stream` says that it is too large for the caches, and starts at a cache line. */
void pl_choose_blocking(const pl_matmul_routines *routines, const pl_part *part, bool may_stream,
                        pl_blocking *blocking);

/* It returns early if a stop is requested. */
void pl_multiply_blocks(const pl_blocking *blocking, const pl_part *part, char *room,
                        const pl_stop *stop);

#endif
