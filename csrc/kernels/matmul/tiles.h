/* The inner parts of the tuned product. A tile is the piece of C that the registers hold, and a
 * panel is the strip of A or of B that one tile needs. Strides count elements. */
#ifndef PL_KERNELS_MATMUL_TILES_H
#define PL_KERNELS_MATMUL_TILES_H

#include "base/isa.h"
#include "kernels/matmul/matmul.h"

typedef struct {
    char *data;
    int64_t row_stride, col_stride;
} pl_operand;

/* A product, or a part of one. Unlike views, these cost next to nothing to cut up. */
typedef struct {
    pl_operand a, b, c;
    int64_t rows, depth, cols;
    int64_t element_bytes;
    pl_factors factors;
} pl_part;

static inline char *pl_element_of(const pl_part *part, const pl_operand *matrix, int64_t row,
                                  int64_t col) {
    return matrix->data +
           (row * matrix->row_stride + col * matrix->col_stride) * part->element_bytes;
}

static inline pl_part pl_cut_part(const pl_part *whole, pl_range rows, pl_range depth,
                                  pl_range cols) {
    pl_part part = *whole;
    part.a.data = pl_element_of(whole, &whole->a, rows.first, depth.first);
    part.b.data = pl_element_of(whole, &whole->b, depth.first, cols.first);
    part.c.data = pl_element_of(whole, &whole->c, rows.first, cols.first);
    part.rows = rows.end - rows.first;
    part.depth = depth.end - depth.first;
    part.cols = cols.end - cols.first;
    return part;
}

/* A deep slab of the sum over k visits C less often, but a panel of A must fit L1. In a copy of
 * such a panel each row starts a cache line further on, so that they fall into different sets. */
enum { PL_SLAB_BYTES = 4096, PL_COPIED_ROW_BYTES = PL_SLAB_BYTES + PL_CACHE_LINE };

/* What is done with a block of B and the slab of A that goes with it. */
typedef struct {
    bool packs_a, packs_b; /* B is otherwise read in whole vectors along its rows */
    bool has_b;            /* its copy is there already, from other rows of A */
    bool streams;          /* C is large, aligned, written once and not read */
    bool fetches;          /* the operands are too large to be in cache */
} pl_handling;

enum {
    /* A transposed A is packed so many panels at a time, to read its columns in whole lines. */
    PL_PANELS_IN_A_BAND = 8,
    /* Under fewer panels of B, A is read so fast that it is a set of streams from memory. */
    PL_FEW_PANELS = 2,
};

/* For one element type and instruction set. */
typedef struct {
    int64_t tile_rows, tile_cols, lanes, narrow_cols;

    /* The rows of C have no gaps. A row of A that is to be packed has at most PL_SLAB_BYTES. */
    void (*multiply_block)(const pl_part *block, pl_handling how, void *a_room, void *b_room);

    /* For one column, or up to `narrow_cols` if the rows of A and of C have no gaps. */
    void (*multiply_narrow)(const pl_part *block, bool has_b, void *b_room);
} pl_matmul_routines;

typedef const pl_matmul_routines *pl_matmul_routines_of(parlab_dtype dtype);
PL_DECLARE_FOR_EACH_ISA(pl_matmul_routines_of, pl_find_matmul_routines);

#endif
