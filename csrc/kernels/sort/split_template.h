/* Partitioning in place with vectors, after Bramas (2017): some keys of both ends are set aside,
 * and the next are always read from the end with less room, so that there is room for them wherever
 * they go. An instruction set supplies VECTOR, `deal_all` and `deal_few`. */

static int64_t PL_TYPED(split)(T *keys, int64_t count, T pivot) {
    enum {
        VECTORS = PL_VECTOR_BYTES == 64 ? 8 : 6,
        STEP = VECTORS * LANES,
        AHEAD = 4096 / sizeof(T)
    };
    T aside[3 * STEP], *left = keys, *right = keys + count, *next = keys, *end = right;
    int64_t held = 0;
    if (count >= (int64_t)2 * STEP) {
        /* Each step deals the keys that the one before has read. It then need not wait to learn
         * which end is next, and no branch has to guess it. */
        VECTOR read[VECTORS];
        PL_UNROLLED
        for (int i = 0; i < VECTORS; i++)
            read[i] = PL_TYPED(load)(next + i * LANES);
        next += STEP;
        end -= STEP;
        memcpy(aside, end, STEP * sizeof(T));
        while (end - next >= STEP) {
            int64_t from_left = -(int64_t)(next - left <= right - end); /* as a mask */
            const T *from = end - STEP + ((next - (end - STEP)) & from_left);
            const T *ahead = from - AHEAD + (2 * AHEAD & from_left);
            next += STEP & from_left;
            end -= STEP & ~from_left;
            VECTOR dealt[VECTORS];
            PL_UNROLLED
            for (int i = 0; i < VECTORS; i++) {
                dealt[i] = read[i];
                read[i] = PL_TYPED(load)(from + i * LANES);
                if (i * PL_VECTOR_BYTES % PL_CACHE_LINE == 0)
                    __builtin_prefetch(ahead + i * LANES);
            }
            PL_UNROLLED
            for (int i = 0; i < VECTORS; i++)
                PL_TYPED(deal_all)(dealt[i], pivot, &left, &right);
        }
        PL_UNROLLED
        for (int i = 0; i < VECTORS; i++) {
            VECTOR last = read[i];
            memcpy(aside + STEP + i * LANES, &last, sizeof last);
        }
        held = (int64_t)2 * STEP;
        memcpy(aside + held, next, STEP * sizeof(T)); /* more than is left, but without a loop */
    } else {
        memcpy(aside, keys, (size_t)count * sizeof(T));
    }
    held += end - next;
    /* The odd keys go first. The room is then whole vectors, so the two ends never half overlap. */
    int64_t whole = held / LANES * LANES;
    PL_TYPED(deal_few)(aside + whole, held - whole, pivot, &left, &right);
    for (int64_t i = 0; i < whole; i += LANES)
        PL_TYPED(deal_all)(PL_TYPED(load)(aside + i), pivot, &left, &right);
    return left - keys;
}
