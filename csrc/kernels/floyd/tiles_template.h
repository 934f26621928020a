/* The work on tiles of type T. */
#define VECTOR PL_TYPED(vector)
#define BLOCK_CELLS (PL_LANES(T) * BLOCK_ROWS * BLOCK_VECTORS)
#define ROW_VECTORS (PL_TILE / PL_LANES(T))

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
 * of the tiles that follow c and b, which mostly come next. */
PL_ALWAYS_INLINE void PL_TYPED(relax_block)(VECTOR *c, const T *a, const VECTOR *b, const T *next_c,
                                            const T *next_b, bool fused) {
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
        __builtin_prefetch(next_c + first * BLOCK_CELLS / PL_TILE, 0, 2);
        __builtin_prefetch(next_b + first * BLOCK_CELLS / PL_TILE, 0, 2);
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

PL_ALWAYS_INLINE void PL_TYPED(relax_blocks)(T *c, const T *a, const T *b, bool fused) {
    int64_t ahead = (int64_t)PL_TILE * PL_TILE;
    for (int64_t col = 0; col < ROW_VECTORS; col += BLOCK_VECTORS) {
        for (int64_t row = 0; row < PL_TILE; row += BLOCK_ROWS, ahead += BLOCK_CELLS) {
            VECTOR *block = (VECTOR *)(c + row * PL_TILE) + col;
            PL_TYPED(relax_block)
            (block, a + row * PL_TILE, (const VECTOR *)b + col, c + ahead, b + ahead, fused);
        }
    }
}

static void PL_TYPED(relax_tile)(T *c, const T *a, const T *b) {
    if (a == b)
        PL_TYPED(close_tile)(c);
    else if (adds_best_when_fused())
        PL_TYPED(relax_blocks)(c, a, b, true);
    else
        PL_TYPED(relax_blocks)(c, a, b, false);
}

#undef BLOCK_CELLS
#undef ROW_VECTORS
#undef VECTOR
#undef T
