/* The tuned reductions of elements of type T, added up as TOTAL.
 *
 * One core reads memory as fast as it can keep misses in flight. The prefetcher follows each
 * stream only so far ahead, so the range is read as several streams at once. Each has a line's
 * worth of totals of its own, which the compiler keeps in vector registers. */

/* Inlined with a constant operation, so that no test is left in the loop. */
PL_ALWAYS_INLINE TOTAL PL_TYPED(add_up)(pl_reduction operation, const T *a, const T *b,
                                        int64_t count) {
    enum { LINE = PL_CACHE_LINE / sizeof(T), WIDTH = PL_CACHE_LINE / sizeof(TOTAL) };
    TOTAL totals[STREAMS][WIDTH] = {{0}};
    int64_t stream_length = stream_lines(count / LINE) * LINE;
    for (int64_t i = 0; i < stream_length; i += WIDTH) {
        PL_UNROLLED
        for (int stream = 0; stream < STREAMS; stream++) {
            int64_t at = stream * stream_length + i;
#pragma omp simd
            for (int lane = 0; lane < WIDTH; lane++)
                totals[stream][lane] +=
                    (TOTAL)a[at + lane] * (operation == PL_DOT ? (TOTAL)b[at + lane] : 1);
        }
    }
    TOTAL total = 0;
    for (int64_t i = STREAMS * stream_length; i < count; i++)
        total += (TOTAL)a[i] * (operation == PL_DOT ? (TOTAL)b[i] : 1);
    for (int stream = 0; stream < STREAMS; stream++)
        for (int lane = 0; lane < WIDTH; lane++)
            total += totals[stream][lane];
    return total;
}

PL_ALWAYS_INLINE T PL_TYPED(better)(pl_reduction operation, T best, T value) {
    return operation == PL_MIN ? PL_TYPED(pl_minimum)(best, value)
                               : PL_TYPED(pl_maximum)(best, value);
}

/* Improves a line's worth of `bests` by each stream. */
PL_ALWAYS_INLINE void PL_TYPED(search_streams)(pl_reduction operation, const T *a,
                                               int64_t stream_length, T *bests) {
    enum { LINE = PL_CACHE_LINE / sizeof(T) };
#if defined(__aarch64__) && defined(IS_FLOAT)
    enum { VECTORS = LINE / PL_LANES(T) };
    PL_TYPED(NEON_VECTOR) own[STREAMS * VECTORS], value;
    PL_UNROLLED
    for (int64_t v = 0; v < STREAMS * VECTORS; v++)
        own[v] = PL_TYPED(NEON)(vld1q)(bests + v * PL_LANES(T));
    for (int64_t i = 0; i < stream_length; i += LINE) {
        PL_UNROLLED
        for (int64_t v = 0; v < STREAMS * VECTORS; v++) {
            value = PL_TYPED(NEON)(vld1q)(a + v / VECTORS * stream_length + i +
                                          v % VECTORS * PL_LANES(T));
            own[v] = operation == PL_MIN ? PL_TYPED(NEON)(vminq)(own[v], value)
                                         : PL_TYPED(NEON)(vmaxq)(own[v], value);
        }
    }
    PL_UNROLLED
    for (int64_t v = 0; v < STREAMS * VECTORS; v++)
        PL_TYPED(NEON)(vst1q)(bests + v * PL_LANES(T), own[v]);
#else
    for (int64_t i = 0; i < stream_length; i += LINE) {
        PL_UNROLLED
        for (int64_t stream = 0; stream < STREAMS; stream++) {
            T *own = bests + stream * LINE;
#pragma omp simd
            for (int lane = 0; lane < LINE; lane++)
                own[lane] =
                    PL_TYPED(better)(operation, own[lane], a[stream * stream_length + i + lane]);
        }
    }
#endif
}

PL_ALWAYS_INLINE T PL_TYPED(extreme)(pl_reduction operation, const T *a, int64_t count) {
    enum { LINE = PL_CACHE_LINE / sizeof(T) };
    T best = a[0], bests[STREAMS * LINE];
    for (int lane = 0; lane < STREAMS * LINE; lane++)
        bests[lane] = best;
    int64_t stream_length = stream_lines(count / LINE) * LINE;
    PL_TYPED(search_streams)(operation, a, stream_length, bests);
    for (int64_t i = STREAMS * stream_length; i < count; i++)
        best = PL_TYPED(better)(operation, best, a[i]);
    for (int lane = 0; lane < STREAMS * LINE; lane++)
        best = PL_TYPED(better)(operation, best, bests[lane]);
    return best;
}

static TOTAL PL_TYPED(reduce)(pl_reduction operation, const T *a, const T *b, pl_range range) {
    int64_t count = range.end - range.first;
    switch (operation) {
    case PL_SUM:
        return PL_TYPED(add_up)(PL_SUM, a + range.first, a, count);
    case PL_DOT:
        return PL_TYPED(add_up)(PL_DOT, a + range.first, b + range.first, count);
    case PL_MIN:
        return (TOTAL)PL_TYPED(extreme)(PL_MIN, a + range.first, count);
    default:
        return (TOTAL)PL_TYPED(extreme)(PL_MAX, a + range.first, count);
    }
}

#undef T
#undef TOTAL
#undef IS_FLOAT
