/* The loops around the micro-kernel, over one block, for elements of type T. */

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
    bool is_packed = self->rows == TILE_ROWS && self->a.line == COPIED_ROW && self->a.step == 1 &&
                     self->b.step == TILE_COLS;
    if (!is_packed)
        PL_TYPED(multiply_columns)(self, b, (pl_range){0, whole});
    else if (self->streams)
        PL_TYPED(streamed_tiles)(self, (pl_range){0, whole});
    else
        PL_TYPED(packed_tiles)(self, (pl_range){0, whole});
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
    self.streams = how.streams && TILE_COLS % LINE == 0;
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
    if (self.streams)
        pl_end_streaming();
}

static const pl_matmul_routines PL_TYPED(routines) = {
    TILE_ROWS,
    TILE_COLS,
    LANES,
    NARROW_COLS(T),
    PL_TYPED(multiply_block),
    PL_TYPED(multiply_narrow),
};
