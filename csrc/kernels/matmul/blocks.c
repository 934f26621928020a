/* The blocking is Goto and van de Geijn's (2008). The sum over k is taken in slabs. A block of B's
 * slab is packed into L2, and each panel of A's slab, in L1, is swept over it.
 *
 * Packing follows strides, so blocks and transposes of matrices cost no more than whole ones. It
 * only pays for what is read many times: a small or thin product reads its operands in place. */
#include "kernels/matmul/blocks.h"

#include <math.h>

enum {
    L1_BYTES = 32 << 10,
    PAGE_BYTES = 4096,
    MOST_STREAMS = 16,          /* that a processor's prefetcher follows well, one in each page */
    FEW_ROWS = 16,              /* of A, which do not repay packing B */
    SOME_ROWS = 256,            /* of A, beside which packing B still takes much of the time */
    SHALLOW_SLAB = 128,         /* for those */
    MANY_PANELS = 8,            /* of B, which repay packing A; half as many if A is in cache */
    FEW_TERMS = 16,             /* in the sum, which leave the writing of C to set the pace */
    MOST_ROWS = 8192,           /* between two looks for a stop */
    MOST_REVISITED_ROWS = 2048, /* of a narrow C that is to stay in cache from slab to slab */
    LEAST_RUN_BYTES = 16 << 10, /* that stream from memory at full speed */
};

/* Half the cache: panels of A and tiles of C pass through it too. */
static int64_t largest_block_bytes(void) {
    enum { SMALLEST_L2 = 256 << 10, LARGEST_L2 = 1536 << 10 };
    return pl_min(pl_max(pl_machine_topology()->least_l2_share, SMALLEST_L2), LARGEST_L2) / 2;
}

/* The length of the fewest equal parts, in whole units, that are at most `most` or one unit. */
static int64_t even_part(int64_t length, int64_t most, int64_t unit) {
    if (length <= most)
        return length;
    int64_t parts = pl_ceil_div(length, pl_max(most / unit, 1) * unit);
    return pl_round_up(pl_ceil_div(length, parts), unit);
}

/* The deepest slab of a matrix that is read in place, across lines that are `stride` apart. */
static int64_t depth_in_place(const pl_part *part, int64_t stride) {
    return MOST_STREAMS * pl_ceil_div(PAGE_BYTES, stride * part->element_bytes);
}

static bool is_narrow(const pl_matmul_routines *routines, const pl_part *part) {
    /* Adding up the lanes of a dot product takes as long as several of its steps. */
    return part->cols == 1 || (part->cols <= routines->narrow_cols && part->a.col_stride == 1 &&
                               part->depth >= 8 * routines->lanes);
}

static void block_narrow(const pl_part *part, pl_blocking *self) {
    int64_t size = part->element_bytes, row_bytes = part->cols * size;
    if (part->depth * row_bytes > L1_BYTES)
        self->depth =
            even_part(part->depth, largest_block_bytes() / 4 / row_bytes, PL_CACHE_LINE / size);
    self->b_bytes = self->depth * row_bytes;
}

static pl_handling choose_handling(const pl_part *part, int64_t width, int64_t block_bytes) {
    int64_t size = part->element_bytes, cols = part->cols;
    int64_t a_bytes = part->rows * part->depth * size, b_bytes = part->depth * cols * size;
    /* Rows of B that lie far apart fall into the same few sets of the cache. */
    bool b_fits = b_bytes <= L1_BYTES && part->depth * part->b.row_stride * size / 2 <= L1_BYTES;
    pl_handling how = {
        .packs_b = part->b.col_stride != 1 || (part->rows > FEW_ROWS && !b_fits),
        .fetches = a_bytes + b_bytes + part->rows * cols * size > block_bytes,
    };
    if (part->a.col_stride == 1)
        how.packs_a =
            how.packs_b && cols >= (a_bytes > block_bytes ? MANY_PANELS : MANY_PANELS / 2) * width;
    else
        how.packs_a = a_bytes > L1_BYTES && cols >= PL_FEW_PANELS * width;
    return how;
}

static int64_t deepest_slab(const pl_part *part, pl_handling how, int64_t width, int64_t length) {
    /* A is read once for each block, and C is read and written once for each slab. That costs least
     * where a block is twice as deep as wide, or square if A has to be transposed each time. */
    double aspect = part->a.col_stride == 1 ? 2 : 1;
    int64_t depth =
        pl_min((int64_t)sqrt(aspect * (double)length), PL_SLAB_BYTES / part->element_bytes);
    if (!how.fetches)
        return depth;
    if (!how.packs_a && part->a.col_stride != 1)
        depth = pl_min(depth, depth_in_place(part, part->a.col_stride));
    if (!how.packs_b)
        return pl_min(depth, depth_in_place(part, part->b.row_stride));
    if (part->a.col_stride == 1 && part->cols < PL_FEW_PANELS * width)
        return length / 2 / pl_round_up(part->cols, width); /* long streams of A's rows */
    if (part->b.col_stride == 1 && part->rows <= SOME_ROWS && part->cols * depth > length)
        return pl_min(depth, SHALLOW_SLAB); /* long streams of B's rows */
    return depth;
}

static void block_for_tiles(const pl_part *part, pl_blocking *self) {
    int64_t size = part->element_bytes, width = self->routines->tile_cols;
    int64_t block_bytes = largest_block_bytes();
    pl_handling how = self->handling = choose_handling(part, width, block_bytes);
    if (how.fetches || how.packs_a || part->depth * part->cols * size > L1_BYTES) {
        int64_t length = block_bytes / size;
        self->depth =
            even_part(part->depth, deepest_slab(part, how, width, length), PL_CACHE_LINE / size);
        /* Where B is not packed, C has to stay in cache beside it from slab to slab. */
        int64_t height = how.packs_b ? self->depth : 2 * pl_max(self->depth, FEW_ROWS);
        self->cols = even_part(part->cols, length / height, width);
    }
    if (!how.packs_a && part->a.col_stride != 1)
        self->rows = pl_min(self->rows, MOST_REVISITED_ROWS);
    self->b_bytes = self->depth * (how.packs_b ? pl_round_up(self->cols, width) : width) * size;
}

void pl_choose_blocking(const pl_matmul_routines *routines, const pl_part *part,
                        const parlab_array *out, pl_blocking *blocking) {
    *blocking = (pl_blocking){
        .routines = routines,
        .is_narrow = is_narrow(routines, part),
        .rows = even_part(part->rows, MOST_ROWS, routines->tile_rows),
        .depth = part->depth,
        .cols = part->cols,
    };
    if (blocking->is_narrow)
        block_narrow(part, blocking);
    else
        block_for_tiles(part, blocking);
    blocking->band_rows = blocking->rows;
    blocking->handling.streams = out != NULL && part->factors.beta == 0 &&
                                 part->depth <= FEW_TERMS && blocking->depth == part->depth &&
                                 part->c.row_stride * part->element_bytes % PL_CACHE_LINE == 0 &&
                                 pl_should_stream(out);
    blocking->room_bytes = blocking->b_bytes = pl_round_up(blocking->b_bytes, PL_CACHE_LINE);
    if (blocking->handling.packs_a)
        blocking->room_bytes += PL_PANELS_IN_A_BAND * routines->tile_rows * PL_COPIED_ROW_BYTES;
}

int64_t pl_choose_bands(const pl_part *part, pl_blocking *blocking) {
    /* A step is the multiply-add of a vector. Fetching an element of A takes as long as several. */
    enum { LEAST_BANDS = 8, MOST_BANDS = 16, LEAST_STEPS = 40000, FOR_A = 8 };
    const pl_matmul_routines *routines = blocking->routines;
    if ((double)part->rows * (double)part->depth * (double)(part->cols + FOR_A) <
        (double)routines->lanes * LEAST_BANDS * LEAST_STEPS)
        return 0;
    int64_t steps_in_row = pl_ceil_div(blocking->depth * (blocking->cols + FOR_A), routines->lanes);
    int64_t rows = pl_max(blocking->rows / MOST_BANDS, pl_ceil_div(LEAST_STEPS, steps_in_row));
    int64_t unit = 2 * routines->tile_rows;
    if (part->a.col_stride != 1) /* its columns are to be read in long runs */
        unit = blocking->handling.packs_a ? PL_PANELS_IN_A_BAND * routines->tile_rows
                                          : LEAST_RUN_BYTES / part->element_bytes;
    blocking->band_rows = pl_min(pl_round_up(rows, unit), blocking->rows);
    return pl_ceil_div(part->rows, blocking->rows) * pl_ceil_div(part->cols, blocking->cols) *
           pl_ceil_div(blocking->rows, blocking->band_rows);
}

static void multiply_band(const pl_blocking *self, const pl_part *block, bool has_b, char *room) {
    const pl_matmul_routines *routines = self->routines;
    pl_handling how = self->handling;
    how.has_b = has_b;
    if (self->is_narrow) {
        routines->multiply_narrow(block, has_b, room);
    } else if (how.packs_b || block->cols % routines->lanes == 0) {
        routines->multiply_block(block, how, room + self->b_bytes, room);
    } else {
        /* Tiles read B in whole vectors, so a last panel that ends within one is packed. */
        pl_range rows = {0, block->rows}, depth = {0, block->depth};
        int64_t edge = block->cols - block->cols % routines->tile_cols;
        pl_part inner = pl_cut_part(block, rows, depth, (pl_range){0, edge});
        pl_part outer = pl_cut_part(block, rows, depth, (pl_range){edge, block->cols});
        if (edge > 0)
            routines->multiply_block(&inner, how, room + self->b_bytes, room);
        how.packs_b = true;
        routines->multiply_block(&outer, how, room + self->b_bytes, room);
    }
}

static pl_range range_from(int64_t first, int64_t most, int64_t end) {
    return (pl_range){first, pl_min(first + most, end)};
}

static bool claim(pl_progress *band, int64_t terms) {
    enum { CLAIMED = -1 };
    return *band == terms && atomic_compare_exchange_strong(band, &terms, CLAIMED);
}

/* One block of C. A band that is not ready for a slab is passed over: whoever is at work on it
 * comes to that slab later. So nobody waits, and each sum has the same order whoever takes it. */
static void multiply_slabs(const pl_blocking *blocking, const pl_part *block, pl_progress *progress,
                           bool is_helper, char *room, const pl_stop *stop) {
    int64_t bands = pl_ceil_div(block->rows, blocking->band_rows);
    for (int64_t k = 0; k < block->depth; k += blocking->depth) {
        pl_range slab = range_from(k, blocking->depth, block->depth);
        bool has_b = false;
        for (int64_t i = 0; i < bands; i++) {
            int64_t number = is_helper ? bands - 1 - i : i;
            if (progress != NULL && !claim(&progress[number], k))
                continue;
            if (pl_stop_requested(stop))
                return;
            pl_range rows =
                range_from(number * blocking->band_rows, blocking->band_rows, block->rows);
            pl_part band = pl_cut_part(block, rows, slab, (pl_range){0, block->cols});
            if (k > 0)
                band.factors.beta = 1;
            multiply_band(blocking, &band, has_b, room);
            has_b = true;
            if (progress != NULL)
                atomic_store_explicit(&progress[number], slab.end, memory_order_release);
        }
    }
}

void pl_multiply_blocks(const pl_blocking *blocking, const pl_part *part, pl_progress *progress,
                        bool is_helper, char *room, const pl_stop *stop) {
    if (progress == NULL && part->rows <= blocking->rows && part->depth <= blocking->depth &&
        part->cols <= blocking->cols) {
        multiply_band(blocking, part, false, room);
        return;
    }
    int64_t across = pl_ceil_div(part->cols, blocking->cols);
    int64_t blocks = pl_ceil_div(part->rows, blocking->rows) * across;
    int64_t bands = pl_ceil_div(blocking->rows, blocking->band_rows);
    for (int64_t i = 0; i < blocks && !pl_stop_requested(stop); i++) {
        int64_t number = is_helper ? blocks - 1 - i : i;
        pl_range rows = range_from(number / across * blocking->rows, blocking->rows, part->rows);
        pl_range cols = range_from(number % across * blocking->cols, blocking->cols, part->cols);
        pl_part block = pl_cut_part(part, rows, (pl_range){0, part->depth}, cols);
        multiply_slabs(blocking, &block, progress ? progress + number * bands : NULL, is_helper,
                       room, stop);
    }
}
