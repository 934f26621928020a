/* Copies of A and B in the order in which the tiles read them, for elements of type T. */
#include "base/transpose_template.h"

static inline void PL_TYPED(copy)(const T *from, int64_t count, T *to) {
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        *(VECTOR *)(to + i) = *(const VECTOR *)(from + i);
    if (i < count)
        *(VECTOR *)(to + i) = PL_TYPED(pl_load_first)(from + i, count - i);
}

/* For a B whose rows have no gaps. It reads several at once, for as many streams from memory. */
static void PL_TYPED(copy_into_panels)(const T *from, int64_t stride, int64_t depth, int64_t cols,
                                       T *to) {
    enum { AT_ONCE = 8 };
    int64_t whole = cols / TILE_COLS * TILE_COLS;
    for (int64_t first = 0; first < depth; first += AT_ONCE) {
        int64_t end = pl_min(first + AT_ONCE, depth);
        for (int64_t col = 0; col < whole; col += TILE_COLS) {
            for (int64_t k = first; k < end; k++) {
                const T *row = from + k * stride + col;
                PL_UNROLLED
                for (int64_t j = 0; j < TILE_COLS; j += LINE)
                    __builtin_prefetch(row + AT_ONCE * stride + j, 0, 2);
                PL_UNROLLED
                for (int j = 0; j < TILE_VECTORS; j++)
                    ((VECTOR *)(to + col * depth + k * TILE_COLS))[j] = ((const VECTOR *)row)[j];
            }
        }
        for (int64_t k = first; whole < cols && k < end; k++)
            PL_TYPED(copy)
        (from + k * stride + whole, cols - whole, to + whole * depth + k * TILE_COLS);
    }
}

/* Turns up to a vector's worth of lines, which start `pitch` apart, into one vector for each of
 * their `length` elements. Those go `step` apart. Spare lanes repeat the last line. */
static void PL_TYPED(copy_turned)(const T *from, int64_t pitch, int64_t lines, int64_t length,
                                  T *to, int64_t step) {
    int64_t done = 0;
    for (; done + LANES <= length; done += LANES) {
        VECTOR square[LANES];
        const T *line = from + done;
        PL_UNROLLED
        for (int64_t i = 0; i < LANES; i++) {
            KEEP_IN_REGISTER(line);
            __builtin_prefetch(line + LANES * pitch, 0, 2);
            square[i] = *(const VECTOR *)line;
            line += i + 1 < lines ? pitch : 0;
        }
        PL_TYPED(pl_transpose)(square);
        PL_UNROLLED
        for (int64_t i = 0; i < LANES; i++, to += step) {
            KEEP_IN_REGISTER(to);
            *(VECTOR *)to = square[i];
        }
    }
    for (; done < length; done++, to += step)
        for (int64_t i = 0; i < LANES; i++)
            to[i] = from[pl_min(i, lines - 1) * pitch + done];
}

/* Packs so many rows of A, from this one on. */
static panels PL_TYPED(pack_a)(const pl_part *block, const T *from, int64_t rows, T *room) {
    const pl_operand *a = &block->a;
    if (a->col_stride == 1) {
        for (int64_t i = 0; i < rows; i++)
            PL_TYPED(copy)(from + i * a->row_stride, block->depth, room + i * COPIED_ROW);
    } else {
        for (int64_t k = 0; k < block->depth; k += LANES)
            PL_TYPED(copy_turned)
        (from + k * a->col_stride, a->col_stride, block->depth - k, rows, room + k, COPIED_ROW);
    }
    return (panels){room, TILE_ROWS * COPIED_ROW, COPIED_ROW, 1};
}

static void PL_TYPED(pack_b)(const pl_part *block, T *room) {
    const pl_operand *b = &block->b;
    const T *from = (const T *)b->data;
    int64_t depth = block->depth, cols = block->cols;
    if (b->col_stride == 1) {
        PL_TYPED(copy_into_panels)(from, b->row_stride, depth, cols, room);
    } else {
        for (int64_t col = 0; col < cols; col += LANES) {
            T *to = room + col / TILE_COLS * TILE_COLS * depth + col % TILE_COLS;
            PL_TYPED(copy_turned)
            (from + col * b->col_stride, b->col_stride, cols - col, depth, to, TILE_COLS);
        }
    }
}
