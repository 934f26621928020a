/* The micro-kernel, for elements of type T. It is compiled for each size of tile with any strides,
 * and again for whole tiles of packed panels, whose strides are constants. */

/* Adds the product of one column of A and one row of B to the tile. */
PL_ALWAYS_INLINE void PL_TYPED(add_outer_product)(VECTOR tile[TILE_ROWS][TILE_VECTORS], int height,
                                                  int width, const T *a, const int64_t *lines,
                                                  const T *b) {
    PL_UNROLLED
    for (int i = 0; i < height; i++) {
        PL_UNROLLED
        for (int j = 0; j < width; j++)
            ADD_MULTIPLE(tile[i][j], a[lines[i]], ((const VECTOR *)b)[j]);
    }
}

PL_ALWAYS_INLINE void PL_TYPED(fetch_row)(const T *row, int width) {
    PL_UNROLLED
    for (int64_t j = 0; j < width * LANES; j += LINE)
        __builtin_prefetch(row + j);
}

PL_ALWAYS_INLINE void PL_TYPED(take_packed_step)(VECTOR tile[TILE_ROWS][TILE_VECTORS], const T *a,
                                                 const int64_t *lines, const T *b, int64_t step) {
    if (TILE_COLS > LINE) /* the processor keeps up with one line for each step by itself */
        PL_TYPED(fetch_row)(b + (step + STEPS_AHEAD) * TILE_COLS, TILE_VECTORS);
    const T *row = b + step * TILE_COLS;
    PL_TYPED(add_outer_product)(tile, TILE_ROWS, TILE_VECTORS, a + step, lines, row);
}

/* For a tile that hangs over the edge of C. */
static void PL_TYPED(update_edge)(const strip *self, const VECTOR *sums, int64_t cols, T *c) {
    T alpha = (T)self->factors.alpha, beta = (T)self->factors.beta;
    int64_t last = (cols - 1) / LANES, count = cols - last * LANES;
    for (int64_t i = 0; i < self->rows; i++, c += self->c_stride, sums += TILE_VECTORS) {
        for (int64_t j = 0; j < last; j++) {
            VECTOR cells = alpha * sums[j];
            if (beta != 0)
                cells += beta * ((VECTOR *)c)[j];
            ((VECTOR *)c)[j] = cells;
        }
        VECTOR cells = alpha * sums[last];
        if (beta != 0)
            cells += beta * PL_TYPED(pl_load_first)(c + last * LANES, count);
        PL_TYPED(pl_store_first)(c + last * LANES, count, cells);
    }
}

#define EACH_VECTOR                                                                                \
    PL_UNROLLED for (int i = 0; i < height; i++) PL_UNROLLED for (int j = 0; j < width; j++)

PL_ALWAYS_INLINE void PL_TYPED(update_tile)(const strip *self, VECTOR tile[TILE_ROWS][TILE_VECTORS],
                                            int height, int width, int64_t cols, T *c,
                                            bool streams) {
    T alpha = (T)self->factors.alpha, beta = (T)self->factors.beta;
    int64_t stride = self->c_stride;
    bool adds = beta != 0;
    if (self->rows < height || cols < width * LANES) {
        VECTOR aside[TILE_ROWS * TILE_VECTORS];
        EACH_VECTOR aside[i * TILE_VECTORS + j] = tile[i][j];
        PL_TYPED(update_edge)(self, aside, cols, c);
        return;
    }
    if (alpha != 1) {
        EACH_VECTOR tile[i][j] *= alpha;
    }
    PL_UNROLLED
    for (int i = 0; i < height; i++, c += stride) {
        KEEP_IN_REGISTER(c);
        if (adds) {
            PL_UNROLLED
            for (int j = 0; j < width; j++)
                tile[i][j] += beta * ((VECTOR *)c)[j];
        }
        PL_UNROLLED
        for (int j = 0; j < width; j++) {
            if (streams)
                pl_stream((VECTOR *)c + j, (vector_double)tile[i][j]);
            else
                ((VECTOR *)c)[j] = tile[i][j];
        }
    }
}

PL_ALWAYS_INLINE void PL_TYPED(fetch_column)(const T *first, int64_t stride, int height,
                                             bool is_soon_used) {
    PL_UNROLLED
    for (int i = 0; i < height; i++, first += stride) {
        KEEP_IN_REGISTER(first);
        if (is_soon_used)
            __builtin_prefetch(first);
        else
            __builtin_prefetch(first, 0, 2);
    }
}

/* Returns false if nothing was left to fetch. A line of C that starts in the tile before has been
 * fetched for that one. */
PL_ALWAYS_INLINE bool PL_TYPED(fetch_ahead)(const strip *self, int64_t pause, int64_t col,
                                            int height, int width, const T *c) {
    int64_t c_pauses = pl_ceil_div(width * LANES, LINE);
    if (pause < c_pauses) {
        const T *last = c + self->c_ahead + width * LANES - 1;
        PL_TYPED(fetch_column)(last - pause * LINE, self->c_stride, height, true);
        return true;
    }
    int64_t number = col / TILE_COLS * self->a_pauses + pause - c_pauses;
    if (pause - c_pauses >= self->a_pauses || number >= self->all_a_pauses)
        return false;
    const T *next = (const T *)self->next.data + number * self->next.step;
    PL_TYPED(fetch_column)(next, self->next.line, TILE_ROWS, false);
    return true;
}

PL_ALWAYS_INLINE void PL_TYPED(multiply_tile)(const strip *self, const T *a, const int64_t *lines,
                                              const T *b, pl_range cols, T *c, int height,
                                              int width, tile_kind kind) {
    bool is_packed = kind != ANY_STRIDES;
    int64_t a_step = is_packed ? 1 : self->a.step, b_step = is_packed ? TILE_COLS : self->b.step;
    const T *end = b + self->depth * b_step;
    VECTOR tile[TILE_ROWS][TILE_VECTORS];
    EACH_VECTOR tile[i][j] = (VECTOR){0};
    /* Too many requests at once would stall the loads, so they are spread over the sum. */
    for (int64_t i = 0; b != end; i++) {
        const T *pause = end;
        if (self->steps_between_pauses > 0 &&
            PL_TYPED(fetch_ahead)(self, i, cols.first, height, width, c))
            pause = b + self->steps_between_pauses * b_step;
        for (; is_packed && pause - b >= 4 * TILE_COLS; a += 4, b += 4 * TILE_COLS) {
            PL_TYPED(take_packed_step)(tile, a, lines, b, 0);
            PL_TYPED(take_packed_step)(tile, a, lines, b, 1);
            PL_TYPED(take_packed_step)(tile, a, lines, b, 2);
            PL_TYPED(take_packed_step)(tile, a, lines, b, 3);
        }
        for (; !is_packed && self->fetches && b != pause; a += a_step, b += b_step) {
            PL_TYPED(fetch_row)(b + self->b_ahead, width);
            PL_TYPED(add_outer_product)(tile, height, width, a, lines, b);
        }
        for (; b != pause; a += a_step, b += b_step)
            PL_TYPED(add_outer_product)(tile, height, width, a, lines, b);
    }
    int64_t count = cols.end - cols.first;
    PL_TYPED(update_tile)(self, tile, height, width, count, c, kind == PACKED_AND_STREAMED);
}

/* Does these columns of a strip, starting at the panel `b`. `height` is even: an odd last row is
 * computed twice. */
PL_ALWAYS_INLINE void PL_TYPED(multiply_tiles)(const strip *self, const T *b, pl_range cols,
                                               int height, int width, tile_kind kind) {
    bool is_packed = kind != ANY_STRIDES;
    int64_t lines[TILE_ROWS];
    PL_UNROLLED
    for (int i = 0; i < height; i++)
        lines[i] =
            is_packed ? i * COPIED_ROW : (i < height - 1 ? i : self->rows - 1) * self->a.line;
    for (int64_t number = 0; number < self->a_panels; number++) {
        const T *a = (const T *)self->a.data + number * self->a.panel, *panel = b;
        T *c = (T *)self->c + number * TILE_ROWS * self->c_stride;
        for (int64_t col = cols.first; col < cols.end; col += TILE_COLS, panel += self->b.panel) {
            pl_range own = {col, pl_min(cols.end, col + width * LANES)};
            PL_TYPED(multiply_tile)(self, a, lines, panel, own, c + col, height, width, kind);
        }
    }
}

#undef EACH_VECTOR

#define DEFINE(height, width)                                                                      \
    static void PL_TYPED(tiles_##height##x##width)(const strip *self, const T *b, pl_range cols) { \
        PL_TYPED(multiply_tiles)(self, b, cols, height, width, ANY_STRIDES);                       \
    }
EACH_TILE(DEFINE)
#undef DEFINE

#define DEFINE(name, kind)                                                                         \
    __attribute__((noinline)) static void PL_TYPED(name)(const strip *self, pl_range cols) {       \
        PL_TYPED(multiply_tiles)(self, self->b.data, cols, TILE_ROWS, TILE_VECTORS, kind);         \
    }
DEFINE(packed_tiles, PACKED)
DEFINE(streamed_tiles, PACKED_AND_STREAMED)
#undef DEFINE

static inline void PL_TYPED(multiply_columns)(const strip *self, const T *b, pl_range cols) {
#define NAME(height, width) PL_TYPED(tiles_##height##x##width),
    static void (*const sizes[])(const strip *, const T *, pl_range) = {EACH_TILE(NAME)};
#undef NAME
    int64_t vectors = pl_min(pl_ceil_div(cols.end - cols.first, LANES), TILE_VECTORS);
    if (vectors > 0)
        sizes[(self->rows - 1) / 2 * TILE_VECTORS + vectors - 1](self, b, cols);
}
