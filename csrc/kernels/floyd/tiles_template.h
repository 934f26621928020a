/* The work on tiles of type T. */
#define VECTOR PL_TYPED(vector)
#define BLOCK_CELLS (PL_LANES(T) * BLOCK_ROWS * BLOCK_VECTORS)
#define ROW_VECTORS (PL_TILE / PL_LANES(T))

static bool PL_TYPED(load_tile)(T *restrict tile, const parlab_array *d, int64_t top,
                                int64_t left) {
    int64_t n = d->cols, height = pl_min(PL_TILE, n - top), width = pl_min(PL_TILE, n - left);
    int is_bad = 0;
    for (int64_t i = 0; i < PL_TILE; i++) {
        int64_t j = 0;
        for (; i < height && j < width; j++) {
            T weight = ((const T *)d->data)[(top + i) * n + left + j];
            tile[i * PL_TILE + j] = weight;
            is_bad |= !(weight > -INFINITY);
        }
        for (; j < PL_TILE; j++)
            tile[i * PL_TILE + j] = INFINITY;
        if (top == left && !(tile[i * PL_TILE + i] < 0))
            tile[i * PL_TILE + i] = 0;
    }
    return !is_bad;
}

static void PL_TYPED(store_tile)(const T *tile, parlab_array *d, int64_t top, int64_t left) {
    int64_t n = d->cols, height = pl_min(PL_TILE, n - top), width = pl_min(PL_TILE, n - left);
    for (int64_t i = 0; i < height; i++)
        memcpy((T *)d->data + (top + i) * n + left, tile + i * PL_TILE, (size_t)width * sizeof(T));
}

/* It stops at the first negative cycle, whose vertex then has the first negative diagonal. */
static void PL_TYPED(close_tile)(T *d) {
    for (int64_t k = 0; k < PL_TILE; k++) {
        if (d[k * PL_TILE + k] < 0) {
            for (int64_t i = 0; i < k; i++)
                d[i * PL_TILE + i] = 0;
            return;
        }
        for (int64_t i = 0; i < PL_TILE; i++) {
            VECTOR *row = (VECTOR *)(d + i * PL_TILE);
            T to_k = d[i * PL_TILE + k];
            PL_UNROLLED
            for (int64_t j = 0; j < ROW_VECTORS; j++)
                row[j] = PL_TYPED(pl_least)(to_k + ((VECTOR *)(d + k * PL_TILE))[j], row[j]);
        }
    }
}

/* BLOCK_ROWS x BLOCK_VECTORS of c stay in registers for all k. Meanwhile it fetches as many cells
 * of the next tiles, from `fetched` on. */
PL_ALWAYS_INLINE void PL_TYPED(relax_block)(VECTOR *c, const T *a, const VECTOR *b,
                                            pl_relaxation next, int64_t fetched, bool fused) {
    VECTOR best[BLOCK_ROWS][BLOCK_VECTORS], one = (VECTOR){0} + 1;
    if (fused) /* hidden from the compiler, `one` makes each addition a multiply-add */
        HIDE(one);
    PL_UNROLLED
    for (int64_t i = 0; i < BLOCK_ROWS; i++) {
        PL_UNROLLED
        for (int64_t j = 0; j < BLOCK_VECTORS; j++)
            best[i][j] = c[i * ROW_VECTORS + j];
    }
    for (int64_t first = 0; first < PL_TILE; first += BLOCK_DEPTH) {
        __builtin_prefetch((const T *)next.c + fetched, 0, 2);
        __builtin_prefetch((const T *)next.a + fetched, 0, 2);
        __builtin_prefetch((const T *)next.b + fetched, 0, 2);
        fetched += BLOCK_CELLS * BLOCK_DEPTH / PL_TILE;
        PL_UNROLLED
        for (int64_t step = 0; step < (int64_t)BLOCK_DEPTH * BLOCK_ROWS; step++) {
            int64_t k = first + step / BLOCK_ROWS, i = step % BLOCK_ROWS;
            PL_UNROLLED
            for (int64_t j = 0; j < BLOCK_VECTORS; j++)
                LOWER(best[i][j], a[i * PL_TILE + k] * one + b[k * ROW_VECTORS + j]);
        }
    }
    PL_UNROLLED
    for (int64_t i = 0; i < BLOCK_ROWS; i++) {
        PL_UNROLLED
        for (int64_t j = 0; j < BLOCK_VECTORS; j++)
            c[i * ROW_VECTORS + j] = best[i][j];
    }
}

PL_ALWAYS_INLINE void PL_TYPED(relax_blocks)(pl_relaxation now, pl_relaxation next, bool fused) {
    int64_t fetched = 0;
    for (int64_t col = 0; col < ROW_VECTORS; col += BLOCK_VECTORS) {
        for (int64_t row = 0; row < PL_TILE; row += BLOCK_ROWS, fetched += BLOCK_CELLS) {
            VECTOR *c = (VECTOR *)now.c + row * ROW_VECTORS + col;
            const T *a = (const T *)now.a + row * PL_TILE;
            PL_TYPED(relax_block)(c, a, (const VECTOR *)now.b + col, next, fetched, fused);
        }
    }
}

static void PL_TYPED(relax_tile)(pl_relaxation now, pl_relaxation next) {
    if (now.a == now.b)
        PL_TYPED(close_tile)(now.c);
    else if (adds_best_when_fused())
        PL_TYPED(relax_blocks)(now, next, true);
    else
        PL_TYPED(relax_blocks)(now, next, false);
}

#undef BLOCK_CELLS
#undef ROW_VECTORS
#undef VECTOR
#undef T
