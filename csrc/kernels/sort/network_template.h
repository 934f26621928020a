/* Small sorts of keys of type T, by Batcher's networks on a matrix whose rows are vectors. The keys
 * are sorted column by column, so that most comparisons are between whole rows, and are then
 * transposed. An instruction set supplies `order`, `find_disguise` and the moves of words. */

static inline VECTOR PL_TYPED(load)(const T *keys) {
    VECTOR loaded;
    memcpy(&loaded, keys, sizeof loaded);
    return loaded;
}

/* Knuth's merge exchange (Algorithm 5.2.2M), in each column. */
PL_ALWAYS_INLINE void PL_TYPED(sort_columns)(VECTOR *v, int levels) {
    int rows = 1 << levels;
    PL_UNROLLED
    for (int level = levels - 1; level >= 0; level--) {
        PL_UNROLLED
        for (int round = levels; round > level; round--) {
            int bit = 1 << level, set = round == levels ? 0 : bit;
            int distance = round == levels ? bit : (1 << round) - bit;
            PL_UNROLLED
            for (int i = 0; i < rows - distance; i++)
                if ((i & bit) == set)
                    PL_TYPED(order)(&v[i], &v[i + distance]);
        }
    }
}

/* A bitonic merge of each two sorted runs of columns, which are `width` words wide. */
PL_ALWAYS_INLINE void PL_TYPED(merge_columns)(VECTOR *v, int levels, int width) {
    int rows = 1 << levels;
    /* Each trade brings the keys of other columns face to face. Interleaving undoes them all. */
    PL_UNROLLED
    for (int i = 0; i < rows / 2; i++) {
        VECTOR *a = &v[i], *b = &v[rows - 1 - i];
        pl_trade_words(a, b, width, 2 * width - WORDS);
        PL_TYPED(order)(a, b);
        PL_UNROLLED
        for (int shift = 2; shift >= WORDS - 1; shift--) {
            if (1 << shift < width) {
                pl_trade_words(a, b, 1 << shift, 0);
                PL_TYPED(order)(a, b);
            }
        }
        pl_interleave_words(a, b, WORDS, width);
    }
    PL_UNROLLED
    for (int level = levels - 1; level >= 0; level--) {
        PL_UNROLLED
        for (int i = 0; i < rows; i++)
            if ((i >> level & 1) == 0)
                PL_TYPED(order)(&v[i], &v[i | 1 << level]);
    }
}

/* Sorts 2^levels vectors. */
PL_ALWAYS_INLINE void PL_TYPED(sort_matrix)(T *keys, int levels) {
    int rows = 1 << levels;
    VECTOR v[1 << LEVELS], disguise;
    PL_UNROLLED
    for (int i = 0; i < rows; i++)
        v[i] = PL_TYPED(load)(keys + i * LANES);
    if (!PL_TYPED(find_disguise)(keys[0], v, rows, &disguise)) {
        PL_TYPED(insertion_sort)(keys, rows * LANES);
        return;
    }
    PL_UNROLLED
    for (int i = 0; i < rows; i++)
        v[i] ^= disguise;
    PL_TYPED(sort_columns)(v, levels);
    PL_UNROLLED
    for (int shift = WORDS - 1; shift < __builtin_ctz(PL_VECTOR_BYTES / 4); shift++)
        PL_TYPED(merge_columns)(v, levels, 1 << shift);
    pl_transpose_words(v, levels, WORDS);
    PL_UNROLLED
    for (int i = 0; i < rows; i++) {
        VECTOR row = v[i] ^ disguise;
        memcpy(keys + i * LANES, &row, sizeof row);
    }
}

/* The matrix is filled up with the keys next to these. Those before are no larger and those after
 * no smaller, so each stays within its own partition. */
static void PL_TYPED(sort_small)(T *keys, int64_t count, const PL_TYPED(part) * whole) {
    int64_t size = count <= SMALL / 2 ? SMALL / 2 : SMALL;
    T padded[SMALL], *matrix = whole->end - keys < size ? whole->end - size : keys;
    if (whole->end - whole->first < size) {
        matrix = padded;
        for (int64_t i = 0; i < size; i++)
            padded[i] = i < count ? keys[i] : LARGEST;
    }
    if (size == SMALL)
        PL_TYPED(sort_matrix)(matrix, LEVELS);
    else
        PL_TYPED(sort_matrix)(matrix, LEVELS - 1);
    if (matrix == padded)
        memcpy(keys, padded, (size_t)count * sizeof(T));
}
