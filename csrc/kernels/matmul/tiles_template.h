/* The micro-kernel, for elements of type T. It is compiled for each size of tile with any strides,
 * and once more for whole tiles of packed panels, whose strides are constants. */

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
    PL_TYPED(add_outer_product)
    (tile, TILE_ROWS, TILE_VECTORS, a + step, lines, b + step * TILE_COLS);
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
                                            int height, int width, int64_t cols, T *c) {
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
        for (int j = 0; j < width; j++)
            ((VECTOR *)c)[j] = tile[i][j];
    }
}

/* The pauses go round the rows. Each asks for a little of the tile's share of the next panel of A,
 * and the first ones for the tile's C. */
PL_ALWAYS_INLINE void PL_TYPED(fetch_ahead)(const strip *self, uint64_t pause, int64_t col,
                                            int height, int width, const T *c) {
    int64_t row = (int64_t)(pause % height), round = (int64_t)(pause / height);
    if (round == 0) {
        PL_TYPED(fetch_row)(c + row * self->c_stride, width);
        __builtin_prefetch(c + row * self->c_stride + width * LANES - 1);
    }
    const T *next = (const T *)self->next_a + row * self->next_stride;
    int64_t first = (col / TILE_COLS * self->rounds + round) * self->next_length;
    for (int64_t k = first; k < pl_min(first + self->next_length, self->depth); k += LINE)
        __builtin_prefetch(next + k, 0, 2);
}

PL_ALWAYS_INLINE void PL_TYPED(multiply_tile)(const strip *self, const T *a, const int64_t *lines,
                                              const T *b, int64_t col, int64_t cols, T *c,
                                              int height, int width, bool is_packed) {
    int64_t a_step = is_packed ? 1 : self->a.step, b_step = is_packed ? TILE_COLS : self->b.step;
    const T *end = b + self->depth * b_step;
    VECTOR tile[TILE_ROWS][TILE_VECTORS];
    EACH_VECTOR tile[i][j] = (VECTOR){0};
    /* Too many requests at once would stall the loads, so they are spread over the sum. */
    for (int64_t i = 0; b != end; i++) {
        const T *pause = end;
        if (i < self->rounds * height) {
            pause = b + self->steps_between_pauses * b_step;
            PL_TYPED(fetch_ahead)(self, i, col, height, width, c);
        }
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
    PL_TYPED(update_tile)(self, tile, height, width, cols, c);
}

/* Does these columns of a strip, starting at the panel `b`. `height` is even: an odd last row is
 * computed twice. */
PL_ALWAYS_INLINE void PL_TYPED(multiply_tiles)(const strip *self, const T *b, pl_range cols,
                                               int height, int width, bool is_packed) {
    int64_t lines[TILE_ROWS];
    PL_UNROLLED
    for (int i = 0; i < height; i++)
        lines[i] =
            is_packed ? i * COPIED_ROW : (i < height - 1 ? i : self->rows - 1) * self->a.line;
    for (int64_t number = 0; number < self->a_panels; number++) {
        const T *a = (const T *)self->a.data + number * self->a.panel, *panel = b;
        T *c = (T *)self->c + number * TILE_ROWS * self->c_stride;
        for (int64_t col = cols.first; col < cols.end; col += TILE_COLS, panel += self->b.panel)
            PL_TYPED(multiply_tile)
        (self, a, lines, panel, col, pl_min(cols.end - col, width * LANES), c + col, height, width,
         is_packed);
    }
}

#undef EACH_VECTOR

#define DEFINE(height, width)                                                                      \
    static void PL_TYPED(tiles_##height##x##width)(const strip *self, const T *b, pl_range cols) { \
        PL_TYPED(multiply_tiles)(self, b, cols, height, width, false);                             \
    }
EACH_TILE(DEFINE)
#undef DEFINE

__attribute__((noinline)) static void PL_TYPED(packed_tiles)(const strip *self, int64_t cols) {
    PL_TYPED(multiply_tiles)
    (self, self->b.data, (pl_range){0, cols}, TILE_ROWS, TILE_VECTORS, true);
}

static inline void PL_TYPED(multiply_columns)(const strip *self, const T *b, pl_range cols) {
#define NAME(height, width) PL_TYPED(tiles_##height##x##width),
    static void (*const sizes[])(const strip *, const T *, pl_range) = {EACH_TILE(NAME)};
#undef NAME
    int64_t vectors = pl_min(pl_ceil_div(cols.end - cols.first, LANES), TILE_VECTORS);
    if (vectors > 0)
        sizes[(self->rows - 1) / 2 * TILE_VECTORS + vectors - 1](self, b, cols);
}

static inline void PL_TYPED(multiply_strip)(const strip *self, int64_t cols) {
    const T *b = self->b.data;
    int64_t tiles = cols / TILE_COLS, whole = tiles * TILE_COLS;
    if (TILE_VECTORS == 3 && self->b.panel == TILE_COLS && tiles > 0 && cols - whole == LANES) {
        /* A tile of one vector waits for its loads, so the last four vectors go two and two. */
        int64_t third = whole - TILE_COLS, second = third + 2 * LANES;
        PL_TYPED(multiply_columns)(self, b, (pl_range){0, third});
        PL_TYPED(multiply_columns)(self, b + third, (pl_range){third, second});
        PL_TYPED(multiply_columns)(self, b + second, (pl_range){second, cols});
        return;
    }
    if (self->rows == TILE_ROWS && self->a.line == COPIED_ROW && self->a.step == 1 &&
        self->b.step == TILE_COLS)
        PL_TYPED(packed_tiles)(self, whole);
    else
        PL_TYPED(multiply_columns)(self, b, (pl_range){0, whole});
    PL_TYPED(multiply_columns)(self, b + tiles * self->b.panel, (pl_range){whole, cols});
}

static void PL_TYPED(plan_fetches)(const pl_part *block, strip *self) {
    enum { LEAST_DEPTH = 8 * TILE_ROWS, MOST_LINES_AT_ONCE = 4 };
    /* Short rows of B follow each other closely. Long ones are each a stream of their own. */
    self->b_ahead = self->b.step <= 4 * TILE_COLS ? STEPS_AHEAD * self->b.step : 2 * TILE_COLS;
    if (block->depth < LEAST_DEPTH) /* the rest would come too late */
        return;
    int64_t tiles = block->cols / TILE_COLS;
    self->rounds = 1;
    if (block->a.col_stride == 1 && tiles >= PL_FEW_PANELS) {
        int64_t lines = pl_ceil_div(block->depth, tiles * LINE);
        self->rounds = pl_ceil_div(lines, MOST_LINES_AT_ONCE);
        self->next_length = pl_ceil_div(lines, self->rounds) * LINE;
    }
    self->steps_between_pauses = block->depth / (self->rounds * TILE_ROWS) / 4 * 4;
}

/* The next panels of an A that is read in place. Shallow ones go several at once, which spares the
 * calls. A last tile of two rows would wait for its own sums, so it gets two more. */
static inline void PL_TYPED(take_in_place)(strip *self, const T *first, int64_t rows_left,
                                           int64_t most_panels) {
    self->a.data = first;
    self->a_panels = pl_max(1, pl_min(most_panels, rows_left / TILE_ROWS));
    if (rows_left == TILE_ROWS + 2)
        self->rows -= 2;
    else if (rows_left == self->a_panels * TILE_ROWS + 2)
        self->a_panels--;
}

/* Sweeps each panel of A over the block of B. */
static void PL_TYPED(multiply_block)(const pl_part *block, pl_handling how, void *a_room,
                                     void *b_room) {
    const pl_operand *a = &block->a, *b = &block->b;
    strip self;
    self.a = (panels){a->data, TILE_ROWS * a->row_stride, a->row_stride, a->col_stride};
    self.b = how.packs_b ? PL_TYPED(pack_b)(block, b_room)
                         : (panels){b->data, TILE_COLS, 1, b->row_stride};
    self.c_stride = block->c.row_stride;
    self.a_panels = 1;
    self.depth = block->depth;
    self.factors = block->factors;
    self.fetches = how.fetches;
    self.next_stride = a->row_stride;
    self.b_ahead = self.rounds = self.steps_between_pauses = self.next_length = 0;
    if (how.fetches)
        PL_TYPED(plan_fetches)(block, &self);

    int64_t band = a->col_stride == 1 ? TILE_ROWS : PL_PANELS_IN_A_BAND * TILE_ROWS;
    int64_t most_panels = self.next_length > 0 ? 1 : 1 + 512 / block->depth;
    for (int64_t top = 0, packed = 0; top < block->rows; top += self.a_panels * self.rows) {
        const T *first = (const T *)a->data + top * a->row_stride;
        int64_t rows_left = block->rows - top;
        self.rows = pl_min(TILE_ROWS, rows_left);
        if (!how.packs_a) {
            PL_TYPED(take_in_place)(&self, first, rows_left, most_panels);
        } else if (top < packed) {
            self.a.data = (const T *)self.a.data + self.a.panel;
        } else {
            packed = top + pl_min(band, rows_left);
            self.a = PL_TYPED(pack_a)(block, first, packed - top, a_room);
        }
        self.c = (T *)block->c.data + top * self.c_stride;
        self.next_a = first + TILE_ROWS * a->row_stride;
        PL_TYPED(multiply_strip)(&self, block->cols);
    }
}
