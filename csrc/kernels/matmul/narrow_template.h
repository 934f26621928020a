/* A matrix times one column or a few, for elements of type T. These would leave most lanes of a
 * tile idle. Each element of A is read once, so nothing of it is packed, and several of its lines
 * are read at once to keep as many streams from memory going. */
#define AT_ONCE 8

static inline void PL_TYPED(update)(T *cell, T sum, T alpha, T beta) {
    *cell = beta != 0 ? alpha * sum + beta * *cell : alpha * sum;
}

/* Adds up the lanes of each vector. The totals come to lie side by side, from the first lane on. */
#define EVERY_OTHER(lane, first) (2 * (lane) + (first))
PL_ALWAYS_INLINE void PL_TYPED(add_lanes)(VECTOR *sums, int count) {
    PL_UNROLLED
    for (int round = 0; round < __builtin_ctz(LANES); round++, count = (count + 1) / 2) {
        PL_UNROLLED
        for (int i = 0; i < count; i += 2) {
            VECTOR one = sums[i], other = sums[pl_min(i + 1, count - 1)];
            sums[i / 2] = PL_SHUFFLE(T, one, other, PL_PICK(T, EVERY_OTHER, 0)) +
                          PL_SHUFFLE(T, one, other, PL_PICK(T, EVERY_OTHER, 1));
        }
    }
}
#undef EVERY_OTHER

/* A load that straddles two cache lines takes twice as long. So lines that are read together lie a
 * multiple of this many apart, where they are aligned alike. */
static inline int64_t PL_TYPED(period_of)(int64_t stride) {
    return LANES >> __builtin_ctzll((uint64_t)(stride | LANES));
}

static inline int64_t PL_TYPED(count_unaligned)(const T *line, int64_t length) {
    return pl_min((int64_t)(-(uintptr_t)line % PL_VECTOR_BYTES / sizeof(T)), length);
}

/* Dot products of `height` rows with `width` columns. */
PL_ALWAYS_INLINE void PL_TYPED(sum_rows)(const T *const *rows, panels columns, int64_t depth,
                                         int height, int width, VECTOR *sums) {
    const T *x = columns.data;
    int64_t k = PL_TYPED(count_unaligned)(rows[0], depth);
    PL_UNROLLED
    for (int i = 0; i < height * width; i++)
        sums[i] = PL_TYPED(pl_load_first)(rows[i / width], k) *
                  PL_TYPED(pl_load_first)(x + i % width * columns.line, k);
    for (; k + LANES <= depth; k += LANES) {
        PL_UNROLLED
        for (int i = 0; i < height * width; i++)
            sums[i] += *(const VECTOR *)(rows[i / width] + k) *
                       *(const VECTOR *)(x + i % width * columns.line + k);
    }
    if (k < depth) {
        PL_UNROLLED
        for (int i = 0; i < height * width; i++)
            sums[i] += PL_TYPED(pl_load_first)(rows[i / width] + k, depth - k) *
                       PL_TYPED(pl_load_first)(x + i % width * columns.line + k, depth - k);
    }
    PL_TYPED(add_lanes)(sums, height * width);
}

/* For rows without gaps. Those that are read together lie far apart, each in a stream of its own.
 */
PL_ALWAYS_INLINE void PL_TYPED(sum_along)(const pl_part *part, panels columns, int height,
                                          int width) {
    int64_t rows = part->rows, apart = pl_ceil_div(rows, height);
    if (apart >= LANES)
        apart = pl_round_up(apart, PL_TYPED(period_of)(part->a.row_stride));
    T alpha = (T)part->factors.alpha, beta = (T)part->factors.beta;
    for (int64_t top = 0; top < apart; top++) {
        const T *lines[AT_ONCE];
        VECTOR sums[2 * AT_ONCE];
        PL_UNROLLED
        for (int i = 0; i < height; i++)
            lines[i] =
                (const T *)part->a.data + pl_min(top + i * apart, rows - 1) * part->a.row_stride;
        PL_TYPED(sum_rows)(lines, columns, part->depth, height, width, sums);
        PL_UNROLLED
        for (int i = 0; i < height * width; i++) {
            int64_t row = top + i / width * apart;
            if (row < rows)
                PL_TYPED(update)
            ((T *)part->c.data + row * part->c.row_stride + i % width, sums[i / LANES][i % LANES],
             alpha, beta);
        }
    }
}

/* Adds `count` columns, which start `pitch` apart, each times its element of x. */
PL_ALWAYS_INLINE void PL_TYPED(add_columns)(const T *column, int64_t pitch, const T *x,
                                            int64_t x_step, int count, int64_t rows,
                                            T *restrict sums) {
    T factors[AT_ONCE];
    PL_UNROLLED
    for (int k = 0; k < count; k++)
        factors[k] = x[k * x_step];
    int64_t row = PL_TYPED(count_unaligned)(column, rows);
    if (row > 0) {
        VECTOR sum = {0};
        PL_UNROLLED
        for (int k = 0; k < count; k++)
            sum += PL_TYPED(pl_load_first)(column + k * pitch, row) * factors[k];
        *(VECTOR *)sums += PL_TYPED(pl_load_first)((const T *)&sum, row); /* the rest may be NaN */
    }
    for (; row + LANES <= rows; row += LANES) {
        VECTOR sum = *(VECTOR *)(sums + row);
        PL_UNROLLED
        for (int k = 0; k < count; k++)
            sum += *(const VECTOR *)(column + k * pitch + row) * factors[k];
        *(VECTOR *)(sums + row) = sum;
    }
    if (row < rows) {
        VECTOR sum = {0};
        PL_UNROLLED
        for (int k = 0; k < count; k++)
            sum += PL_TYPED(pl_load_first)(column + k * pitch + row, rows - row) * factors[k];
        *(VECTOR *)(sums + row) += sum;
    }
}

/* For columns without gaps. The sums stay in L1, and here too each stream has a stretch of A. */
static void PL_TYPED(sum_across)(const pl_part *part) {
    enum { MOST_ROWS = (16 << 10) / sizeof(T) };
    const pl_operand *a = &part->a;
    const T *x = (const T *)part->b.data;
    int64_t depth = part->depth, pitch = a->col_stride, x_step = part->b.row_stride;
    int64_t period = PL_TYPED(period_of)(pitch);
    T alpha = (T)part->factors.alpha, beta = (T)part->factors.beta;
    alignas(PL_CACHE_LINE) T sums[MOST_ROWS + LANES];
    for (int64_t top = 0; top < part->rows; top += MOST_ROWS) {
        const T *first = (const T *)a->data + top;
        int64_t rows = pl_min(MOST_ROWS, part->rows - top), k = 0;
        memset(sums, 0, (size_t)(rows + LANES) * sizeof(T));
        while (depth - k >= AT_ONCE) {
            int64_t apart = (depth - k) / AT_ONCE;
            if (apart > period)
                apart -= apart % period;
            for (int64_t j = k; j < k + apart; j++)
                PL_TYPED(add_columns)
            (first + j * pitch, apart * pitch, x + j * x_step, apart * x_step, AT_ONCE, rows, sums);
            k += AT_ONCE * apart;
        }
        for (; k < depth; k++)
            PL_TYPED(add_columns)(first + k * pitch, pitch, x + k * x_step, x_step, 1, rows, sums);
        T *c = (T *)part->c.data + top * part->c.row_stride;
        int64_t row = 0;
        for (; part->c.row_stride == 1 && row + LANES <= rows; row += LANES) {
            VECTOR cells = alpha * *(VECTOR *)(sums + row);
            if (beta != 0)
                cells += beta * *(VECTOR *)(c + row);
            *(VECTOR *)(c + row) = cells;
        }
        for (; row < rows; row++)
            PL_TYPED(update)(c + row * part->c.row_stride, sums[row], alpha, beta);
    }
}

static void PL_TYPED(multiply_narrow)(const pl_part *block, bool has_b, void *b_room) {
    const pl_operand *b = &block->b;
    if (block->a.col_stride != 1) {
        PL_TYPED(sum_across)(block);
        return;
    }
    panels columns = {b->data, 0, b->col_stride, 1};
    if (b->row_stride != 1) {
        columns = (panels){b_room, 0, block->depth, 1};
        for (int64_t col = 0; !has_b && col < block->cols; col++) {
            const T *from = (const T *)b->data + col * b->col_stride;
            T *to = (T *)b_room + col * columns.line;
            for (int64_t k = 0, depth = block->depth, step = b->row_stride; k < depth; k++)
                to[k] = from[k * step];
        }
    }
    if (block->cols == 1)
        PL_TYPED(sum_along)(block, columns, AT_ONCE, 1);
    else if (NARROW_COLS(T) >= 2 && block->cols == 2)
        PL_TYPED(sum_along)(block, columns, 4, 2);
    else if (NARROW_COLS(T) >= 3 && block->cols == 3)
        PL_TYPED(sum_along)(block, columns, 4, 3);
    else if (NARROW_COLS(T) >= 4)
        PL_TYPED(sum_along)(block, columns, 4, 4);
}

#undef AT_ONCE
