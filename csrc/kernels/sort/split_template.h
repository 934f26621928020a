/* Partitioning in place with vectors, after Bramas (2017): some keys of both ends are set aside,
 * and the next are always read from the end with less room, so that there is room for them wherever
 * they go. An instruction set supplies VECTOR, `deal_all` and `deal_few`. */

static int64_t PL_TYPED(split)(T *keys, int64_t count, T pivot) {
    enum { VECTORS = 8, STEP = VECTORS * LANES };
    T aside[3 * STEP], *left = keys, *right = keys + count, *next = keys, *end = right;
    int64_t held = 0;
    if (count > (int64_t)3 * STEP) {
        held = (int64_t)2 * STEP;
        memcpy(aside, next, STEP * sizeof(T));
        memcpy(aside + STEP, end - STEP, STEP * sizeof(T));
        next += STEP;
        end -= STEP;
    }
    while (held > 0 && end - next >= STEP) {
        bool from_left = next - left <= right - end;
        const T *from = from_left ? next : end - STEP;
        next += from_left ? STEP : 0;
        end -= from_left ? 0 : STEP;
        VECTOR read[VECTORS];
        PL_UNROLLED
        for (int i = 0; i < VECTORS; i++) {
            read[i] = PL_TYPED(load)(from + i * LANES);
            if (i * PL_VECTOR_BYTES % PL_CACHE_LINE == 0)
                __builtin_prefetch(from + i * LANES + (from_left ? 8 : -8) * (int64_t)STEP);
        }
        PL_UNROLLED
        for (int i = 0; i < VECTORS; i++)
            PL_TYPED(deal_all)(read[i], pivot, &left, &right);
    }
    memcpy(aside + held, next, (size_t)(end - next) * sizeof(T));
    held += end - next;
    /* The odd keys go first. The room is then whole vectors, so the two ends never half overlap. */
    int64_t whole = held / LANES * LANES;
    PL_TYPED(deal_few)(aside + whole, held - whole, pivot, &left, &right);
    for (int64_t i = 0; i < whole; i += LANES)
        PL_TYPED(deal_all)(PL_TYPED(load)(aside + i), pivot, &left, &right);
    return left - keys;
}
