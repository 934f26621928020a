/* Packing and the micro-kernel, for elements of type T. */
#define VECTOR PL_TYPED(vector)
#define TILE_COLS (TILE_VECTORS * PL_LANES(T))

/* Packs `count` lines into panels of `width` lines, element by element. A line is a row of A or a
 * column of B; they start `pitch` apart, and have no gaps. */
PL_ALWAYS_INLINE void PL_TYPED(pack_along)(const T *restrict from, int64_t count, int64_t pitch,
                                           int64_t depth, int64_t width, T *restrict to) {
    for (; count >= width; count -= width, from += width * pitch, to += depth * width) {
        for (int64_t k = 0; k < depth; k++) {
            PL_UNROLLED
            for (int64_t i = 0; i < width; i++)
                to[k * width + i] = from[i * pitch + k];
        }
    }
    for (int64_t k = 0; count > 0 && k < depth; k++)
        for (int64_t i = 0; i < width; i++)
            to[k * width + i] = i < count ? from[i * pitch + k] : 0;
}

/* The same for lines that lie side by side, with their elements `step` apart. */
PL_ALWAYS_INLINE void PL_TYPED(pack_across)(const T *from, int64_t count, int64_t depth,
                                            int64_t step, int64_t width, T *to) {
    enum { STEPS_AHEAD = 8 };
    for (int64_t k = 0; k < depth; k++, from += step, to += width) {
        int64_t line = 0;
        for (; line + width <= count; line += width) {
            PL_UNROLLED
            for (int64_t i = 0; i < width; i += PL_LANES(T))
                __builtin_prefetch(from + STEPS_AHEAD * step + line + i);
            memcpy(to + line * depth, from + line, (size_t)width * sizeof(T));
        }
        if (line < count) {
            memset(to + line * depth, 0, (size_t)width * sizeof(T));
            memcpy(to + line * depth, from + line, (size_t)(count - line) * sizeof(T));
        }
    }
}

/* Packs the rows of a part of a matrix. */
PL_ALWAYS_INLINE void PL_TYPED(pack)(const pl_view *matrix, pl_submatrix part, int64_t width,
                                     T *to) {
    const T *from = pl_view_address(matrix, part.rows.first, part.cols.first);
    int64_t count = part.rows.end - part.rows.first, depth = part.cols.end - part.cols.first;
    if (matrix->row_stride == 1)
        PL_TYPED(pack_across)(from, count, depth, matrix->col_stride, width, to);
    else /* a matrix of several rows and columns has one stride of 1 */
        PL_TYPED(pack_along)(from, count, matrix->row_stride, depth, width, to);
}

/* A panel of A holds TILE_ROWS rows, column by column. */
static void PL_TYPED(pack_a)(const pl_view *a, pl_submatrix part, void *panels) {
    PL_TYPED(pack)(a, part, TILE_ROWS, panels);
}

/* A panel of B holds TILE_COLS columns, row by row. */
static void PL_TYPED(pack_b)(const pl_view *b, pl_submatrix part, void *panels) {
    pl_view transposed = pl_view_transpose(b);
    PL_TYPED(pack)(&transposed, (pl_submatrix){part.cols, part.rows}, TILE_COLS, panels);
}

/* Adds the product of one column of A and one row of B to the tile. */
static inline void PL_TYPED(add_outer_product)(VECTOR tile[TILE_ROWS][TILE_VECTORS], const T *a,
                                               const T *b) {
    PL_UNROLLED
    for (int i = 0; i < TILE_ROWS; i++) {
        PL_UNROLLED
        for (int j = 0; j < TILE_VECTORS; j++)
            tile[i][j] += a[i] * ((const VECTOR *)b)[j];
    }
}

/* The micro-kernel. While it computes, it fetches its tile of C and some of the next panel of A. */
static void PL_TYPED(multiply_tile)(const T *a, const T *b, int64_t depth, T *c, int64_t stride,
                                    pl_factors factors, const char *ahead) {
    enum { STEPS = 8 };
    VECTOR tile[TILE_ROWS][TILE_VECTORS];
    PL_UNROLLED
    for (int i = 0; i < TILE_ROWS; i++) {
        PL_UNROLLED
        for (int j = 0; j < TILE_VECTORS; j++)
            tile[i][j] = (VECTOR){0};
    }
    int64_t k = 0;
    for (int64_t round = 0; k + STEPS <= depth; round++) {
        __builtin_prefetch(ahead + round * PL_CACHE_LINE, 0, 2);
        if (round < TILE_ROWS) {
            PL_UNROLLED
            for (int64_t j = 0; j <= TILE_COLS; j += PL_CACHE_LINE / sizeof(T))
                __builtin_prefetch(c + round * stride + pl_min(j, TILE_COLS - 1), 0, 2);
        }
#pragma GCC unroll 2
        for (int step = 0; step < STEPS; step++, k++)
            PL_TYPED(add_outer_product)(tile, a + k * TILE_ROWS, b + k * TILE_COLS);
    }
    for (; k < depth; k++)
        PL_TYPED(add_outer_product)(tile, a + k * TILE_ROWS, b + k * TILE_COLS);
    T alpha = (T)factors.alpha, beta = (T)factors.beta;
    PL_UNROLLED
    for (int i = 0; i < TILE_ROWS; i++) {
        VECTOR *row = (VECTOR *)(c + i * stride);
        PL_UNROLLED
        for (int j = 0; j < TILE_VECTORS; j++) {
            tile[i][j] *= alpha;
            if (beta != 0)
                tile[i][j] += beta * row[j];
            row[j] = tile[i][j];
        }
    }
}

static inline void PL_TYPED(update)(T *cell, T product, pl_factors factors) {
    *cell = (T)factors.alpha * product + (factors.beta != 0 ? (T)factors.beta * *cell : 0);
}

/* A tile that hangs over the edge of C is computed aside. */
static void PL_TYPED(multiply_edge)(const T *a, const T *b, int64_t depth, T *c, int64_t stride,
                                    pl_factors factors, int64_t rows, int64_t cols) {
    T tile[TILE_ROWS * TILE_COLS];
    PL_TYPED(multiply_tile)(a, b, depth, tile, TILE_COLS, (pl_factors){1, 0}, (const char *)a);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < cols; j++)
            PL_TYPED(update)(&c[i * stride + j], tile[i * TILE_COLS + j], factors);
}

static void PL_TYPED(multiply)(const void *a_panels, const void *b_panels, int64_t depth,
                               const pl_view *c, pl_submatrix part, pl_factors factors) {
    const T *a = a_panels;
    for (int64_t top = part.rows.first; top < part.rows.end; top += TILE_ROWS) {
        int64_t rows = pl_min(TILE_ROWS, part.rows.end - top);
        const T *b = b_panels;
        const char *ahead = (const char *)(a + depth * TILE_ROWS);
        for (int64_t left = part.cols.first; left < part.cols.end; left += TILE_COLS) {
            int64_t cols = pl_min(TILE_COLS, part.cols.end - left);
            T *corner = (T *)c->array.data + top * c->row_stride + left;
            if (rows == TILE_ROWS && cols == TILE_COLS)
                PL_TYPED(multiply_tile)(a, b, depth, corner, c->row_stride, factors, ahead);
            else
                PL_TYPED(multiply_edge)(a, b, depth, corner, c->row_stride, factors, rows, cols);
            b += depth * TILE_COLS;
            ahead += depth * (PL_CACHE_LINE / 8);
        }
        a += depth * TILE_ROWS;
    }
}

/* Dot products of a few rows at once, which keeps as many streams from memory in flight. */
static void PL_TYPED(sum_along)(const pl_view *a, pl_range rows, const T *x, T *sums) {
    enum { AT_ONCE = 4 };
    for (int64_t top = rows.first; top < rows.end; top += AT_ONCE) {
        const T *lines[AT_ONCE];
        VECTOR lanes[AT_ONCE] = {{0}};
        for (int i = 0; i < AT_ONCE; i++)
            lines[i] = pl_view_address(a, pl_min(top + i, rows.end - 1), 0);
        int64_t whole = a->array.cols / PL_LANES(T) * PL_LANES(T);
        for (int64_t k = 0; k < whole; k += PL_LANES(T)) {
            PL_UNROLLED
            for (int i = 0; i < AT_ONCE; i++)
                lanes[i] += *(const VECTOR *)(lines[i] + k) * *(const VECTOR *)(x + k);
        }
        for (int i = 0; i < AT_ONCE && top + i < rows.end; i++, sums++) {
            for (int lane = 0; lane < PL_LANES(T); lane++)
                *sums += lanes[i][lane];
            for (int64_t k = whole; k < a->array.cols; k++)
                *sums += lines[i][k] * x[k];
        }
    }
}

/* For a transposed A: a multiple of each of its columns is added. */
static void PL_TYPED(sum_across)(const pl_view *a, pl_range rows, const T *x, T *restrict sums) {
    const T *column = pl_view_address(a, rows.first, 0);
    for (int64_t k = 0; k < a->array.cols; k++, column += a->col_stride)
        for (int64_t i = 0; i < rows.end - rows.first; i++)
            sums[i] += column[i] * x[k];
}

static void PL_TYPED(multiply_vector)(const pl_product *product, pl_range rows) {
    T sums[PL_MOST_VECTOR_ROWS];
    memset(sums, 0, (size_t)(rows.end - rows.first) * sizeof(T));
    if (product->a.col_stride == 1)
        PL_TYPED(sum_along)(&product->a, rows, product->b.array.data, sums);
    else
        PL_TYPED(sum_across)(&product->a, rows, product->b.array.data, sums);
    for (int64_t row = rows.first; row < rows.end; row++) {
        T *cell = pl_view_address(&product->c, row, 0);
        PL_TYPED(update)(cell, sums[row - rows.first], product->factors);
    }
}

static const pl_matmul_routines PL_TYPED(routines) = {
    TILE_ROWS,        TILE_COLS,          PL_TYPED(pack_a),
    PL_TYPED(pack_b), PL_TYPED(multiply), PL_TYPED(multiply_vector),
};

#undef TILE_COLS
#undef VECTOR
#undef T
