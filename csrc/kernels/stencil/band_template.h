/* One step of the tuned blur or Jacobi, for elements of type T. */
#include "base/transpose_template.h"

#define VECTOR PL_TYPED(vector)

/* One vector's columns, from the row above those in hand to the row below. For blur, each of the
 * inner ones is the sum of three. */
typedef struct {
    VECTOR at[ROWS_AT_ONCE + 2];
} PL_TYPED(column);

/* Opposite cells are added first, here and across, so that a mirrored grid rounds exactly like the
 * grid itself. */
PL_ALWAYS_INLINE PL_TYPED(column)
    PL_TYPED(read_column)(pl_rule rule, const VECTOR *rows, VECTOR *remembered, int64_t stride,
                          bool remembers) {
    PL_TYPED(column) cells = {{remembered[0], remembered[stride]}};
    PL_UNROLLED
    for (int row = 0; row < ROWS_AT_ONCE; row++)
        cells.at[row + 2] = rows[row * stride];
    if (remembers) {
        remembered[0] = cells.at[ROWS_AT_ONCE];
        remembered[stride] = cells.at[ROWS_AT_ONCE + 1];
    }
    PL_TYPED(column) sums = cells;
    PL_UNROLLED
    for (int row = 1; row <= ROWS_AT_ONCE; row++)
        sums.at[row] = (cells.at[row - 1] + cells.at[row + 1]) + cells.at[row];
    return rule == PL_BLUR ? sums : cells;
}

/* `three` is a ring of columns, from `first` on. In a folded row the neighbours across are the next
 * vectors. In a plain one they come from shuffles: loading them would straddle two cache lines. */
PL_ALWAYS_INLINE void PL_TYPED(write_column)(pl_rule rule, bool is_folded, VECTOR *rows,
                                             int64_t stride, const PL_TYPED(column) three[3],
                                             int first) {
    const VECTOR *here = three[(first + 1) % 3].at;
    PL_UNROLLED
    for (int row = 1; row <= ROWS_AT_ONCE; row++) {
        VECTOR left = three[first].at[row], right = three[(first + 2) % 3].at[row];
        if (!is_folded) {
            left = PL_WINDOW(T, left, here[row], PL_LANES(T) - 1);
            right = PL_WINDOW(T, here[row], right, 1);
        }
        if (rule == PL_BLUR)
            rows[(row - 1) * stride] = ((left + right) + here[row]) * (T)(1.0 / 9);
        else
            rows[(row - 1) * stride] = ((left + right) + (here[row - 1] + here[row + 1])) * (T)0.25;
    }
}

/* The first vector of a folded row follows on the last, one lane further. */
PL_ALWAYS_INLINE void PL_TYPED(step_rows)(pl_rule rule, bool is_folded, VECTOR *rows,
                                          VECTOR *remembered, int64_t stride, const char *fetch) {
    int64_t last = stride - 1;
    PL_TYPED(column) three[3];
    three[0] = PL_TYPED(read_column)(rule, rows + last, remembered + last, stride, false);
    three[1] = PL_TYPED(read_column)(rule, rows, remembered, stride, true);
    PL_TYPED(column) beyond = three[1];
    PL_UNROLLED
    for (int row = 1; row <= ROWS_AT_ONCE; row++) {
        three[0].at[row] = PL_WINDOW(T, three[0].at[row], three[0].at[row], PL_LANES(T) - 1);
        beyond.at[row] = PL_WINDOW(T, beyond.at[row], beyond.at[row], 1);
    }
    int64_t col = 1;
    /* A whole turn of the ring at once, so that no column moves between registers. */
    for (; col + 2 <= last; col += 3) {
        PL_UNROLLED
        for (int i = 0; i < 3; i++) {
            if (i * FETCH_BYTES % PL_CACHE_LINE == 0)
                __builtin_prefetch(fetch + (col + i) * FETCH_BYTES, 0, 2);
            three[(i + 2) % 3] =
                PL_TYPED(read_column)(rule, rows + col + i, remembered + col + i, stride, true);
            PL_TYPED(write_column)(rule, is_folded, rows + col + i - 1, stride, three, i);
        }
    }
    for (; col <= last; col++) {
        __builtin_prefetch(fetch + col * FETCH_BYTES, 0, 2);
        three[2] = PL_TYPED(read_column)(rule, rows + col, remembered + col, stride, true);
        PL_TYPED(write_column)(rule, is_folded, rows + col - 1, stride, three, 0);
        three[0] = three[1];
        three[1] = three[2];
    }
    three[2] = beyond;
    PL_TYPED(write_column)(rule, is_folded, rows + last, stride, three, 0);
}

PL_ALWAYS_INLINE void PL_TYPED(step_by_rule)(pl_rule rule, const pl_band *band, VECTOR *remembered,
                                             const char *fetch) {
    int64_t stride = band->row_bytes / PL_VECTOR_BYTES;
    for (int64_t row = 0; row < PL_BAND_ROWS; row += ROWS_AT_ONCE, fetch += stride * FETCH_BYTES) {
        VECTOR *rows = (VECTOR *)band->rows + row * stride;
        if (band->is_folded)
            PL_TYPED(step_rows)(rule, true, rows, remembered, stride, fetch);
        else
            PL_TYPED(step_rows)(rule, false, rows, remembered, stride, fetch);
    }
}

static void PL_TYPED(step_band)(pl_rule rule, const pl_band *band, VECTOR *remembered,
                                const char *fetch) {
    if (rule == PL_BLUR)
        PL_TYPED(step_by_rule)(PL_BLUR, band, remembered, fetch);
    else
        PL_TYPED(step_by_rule)(PL_JACOBI, band, remembered, fetch);
}

/* The last square may overlap the one before. */
static void PL_TYPED(fold_row)(T *to, const T *from, int64_t vectors, bool unfolds) {
    const int64_t lanes = PL_LANES(T);
    int64_t from_step = unfolds ? lanes : vectors, to_step = unfolds ? vectors : lanes;
    for (int64_t next = 0; next < vectors; next += lanes) {
        int64_t first = pl_min(next, vectors - lanes);
        VECTOR square[PL_LANES(T)];
        PL_UNROLLED
        for (int i = 0; i < lanes; i++)
            square[i] = *(const VECTOR *)(from + (unfolds ? first * lanes : first) + i * from_step);
        PL_TYPED(pl_transpose)(square);
        PL_UNROLLED
        for (int i = 0; i < lanes; i++)
            *(VECTOR *)(to + (unfolds ? first : first * lanes) + i * to_step) = square[i];
    }
}

static inline T PL_TYPED(change)(T own, T above, T below, T left, T right) {
    T change = ((above + below) + (left + right)) / 4 - own;
    return change < 0 ? -change : change;
}

static double PL_TYPED(row_residual)(const pl_job *job, int64_t row) {
    int64_t cols = job->out->cols;
    const T *grid = job->out->data, *here = grid + row * cols;
    const T *above = pl_find_cell(job, grid, row - 1, 0);
    const T *below = pl_find_cell(job, grid, row + 1, 0);
    const T *before = pl_find_cell(job, grid, row, -1), *after = pl_find_cell(job, grid, row, cols);
    VECTOR least = {0};  /* of the changes, each with a minus sign */
    VECTOR spoilt = {0}; /* 0, or NaN after a change that is not finite */
    int64_t c = 1;
    for (; c + PL_LANES(T) < cols; c += PL_LANES(T)) {
        __builtin_prefetch(below + cols + c, 0, 2);
#define AT(cells, col) (*(const VECTOR *)((cells) + (col)))
        VECTOR change =
            ((AT(above, c) + AT(below, c)) + (AT(here, c - 1) + AT(here, c + 1))) / 4 - AT(here, c);
#undef AT
        spoilt += 0 * change;
        least = PL_TYPED(pl_least)(PL_TYPED(pl_least)(change, -change), least);
    }
    T largest = 0;
    for (int lane = 0; lane < PL_LANES(T); lane++)
        largest = (T)pl_worse_residual(largest, spoilt[lane] - least[lane]);
    /* The cells that are left, and the first. */
    for (int64_t rest = c; rest <= cols; rest++) {
        c = rest % cols;
        T change = PL_TYPED(change)(here[c], above[c], below[c], c > 0 ? here[c - 1] : *before,
                                    c + 1 < cols ? here[c + 1] : *after);
        largest = (T)pl_worse_residual(largest, change);
    }
    return largest;
}

#undef VECTOR
#undef T
