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

/* The next panel of A, or the panel in the same place of the next band. */
static void PL_TYPED(plan_fetches_of_a)(const pl_operand *a, int64_t tiles, strip *self) {
    bool is_by_rows = a->col_stride == 1;
    int64_t terms = is_by_rows ? LINE : TILE_ROWS; /* that one pause fetches */
    self->next.line = is_by_rows ? a->row_stride : a->col_stride;
    self->next.step = terms * a->col_stride;
    self->all_a_pauses = pl_ceil_div(self->depth, terms);
    self->a_pauses = pl_ceil_div(self->all_a_pauses, tiles);
}

static void PL_TYPED(plan_fetches)(const pl_part *block, bool packs_a, strip *self) {
    enum { LEAST_DEPTH = 8 * TILE_ROWS, C_PAUSES = (TILE_COLS + LINE - 1) / LINE };
    /* Short rows of B follow each other closely. Long ones are each a stream of their own. */
    self->b_ahead = self->b.step <= 4 * TILE_COLS ? STEPS_AHEAD * self->b.step : 2 * TILE_COLS;
    int64_t tiles = block->cols / TILE_COLS;
    if (block->depth < LEAST_DEPTH) /* the tile's own C would come too late */
        self->c_ahead = 2 * TILE_COLS;
    else if (tiles >= PL_FEW_PANELS && (block->a.col_stride == 1 || packs_a))
        PL_TYPED(plan_fetches_of_a)(&block->a, tiles, self);
    if (!self->streams)
        self->steps_between_pauses = block->depth / (C_PAUSES + self->a_pauses) / 4 * 4;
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
    if (how.packs_b && !how.has_b)
        PL_TYPED(pack_b)(block, b_room);
    self.b = how.packs_b ? (panels){b_room, TILE_COLS * block->depth, 1, TILE_COLS}
                         : (panels){b->data, TILE_COLS, 1, b->row_stride};
    self.c_stride = block->c.row_stride;
    self.a_panels = 1;
    self.depth = block->depth;
    self.factors = block->factors;
    self.fetches = how.fetches;
    self.streams = how.streams && TILE_COLS % LINE == 0;
    self.b_ahead = self.steps_between_pauses = self.a_pauses = self.all_a_pauses = self.c_ahead = 0;
    if (how.fetches)
        PL_TYPED(plan_fetches)(block, how.packs_a, &self);

    int64_t band = a->col_stride == 1 ? TILE_ROWS : PL_PANELS_IN_A_BAND * TILE_ROWS;
    int64_t most_panels = self.a_pauses > 0 ? 1 : 1 + 512 / block->depth;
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
        self.next.data = first + band * a->row_stride;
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
