/* Partitioning and small sorts with AVX2, for keys of type T.
 *
 * A small sort is Batcher's bitonic network on a matrix whose rows are vectors. It sorts the keys
 * column by column, so that most comparisons are between whole rows, and then transposes them. */
#include "kernels/sort/avx2_words.h"
#include "kernels/sort/orders.h"

#define VECTOR __m256i
#define LANES PL_LANES(T)
#define WORDS ((int)sizeof(T) / 4) /* of a key */
#define SMALL (16 * PL_LANES(T))

/* Sends the keys to the two ends of the free room, which each have room for a whole vector. */
static inline void PL_TYPED(deal_all)(__m256i keys, T pivot, T **left, T **right) {
    typedef T lanes PL_VECTOR;
    unsigned small = (unsigned)_mm256_movemask_ps((__m256)((lanes)keys < pivot));
    __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&pl_partition_orders[small]));
    __m256i parted = _mm256_permutevar8x32_epi32(keys, order);
    _mm256_storeu_si256((void *)*left, parted);
    _mm256_storeu_si256((void *)(*right - LANES), parted);
    int64_t bytes = (int64_t)4 * __builtin_popcountll(small);
    *left = (T *)((char *)*left + bytes);
    *right = (T *)((char *)(*right - LANES) + bytes);
}

static inline void PL_TYPED(deal_few)(const T *keys, int64_t count, T pivot, T **left, T **right) {
    for (int64_t i = 0; i < count; i++) {
        **left = *(*right - 1) = keys[i];
        *left += keys[i] < pivot;
        *right -= keys[i] >= pivot;
    }
}

#include "kernels/sort/split_template.h"

/* AVX2 has no minimum of 64-bit integers, so those are disguised as doubles. */
PL_ALWAYS_INLINE void PL_TYPED(order)(__m256i *low, __m256i *high) {
    __m256i a = *low, b = *high;
    *low = WORDS == 1 ? _mm256_min_epi32(a, b) : (__m256i)_mm256_min_pd((__m256d)a, (__m256d)b);
    *high = WORDS == 1 ? _mm256_max_epi32(a, b) : (__m256i)_mm256_max_pd((__m256d)a, (__m256d)b);
}

/* Orders each row with the one whose number differs in these bits; `top` is the highest. */
PL_ALWAYS_INLINE void PL_TYPED(order_rows)(__m256i *v, int rows, int top, int bits) {
    PL_UNROLLED
    for (int i = 0; i < rows; i++)
        if ((i & top) == 0)
            PL_TYPED(order)(&v[i], &v[i ^ bits]);
}

/* Sorts each run of 2^levels rows in which every column rises and then falls. */
PL_ALWAYS_INLINE void PL_TYPED(merge_rows)(__m256i *v, int rows, int levels) {
    PL_UNROLLED
    for (int level = levels - 1; level >= 0; level--)
        PL_TYPED(order_rows)(v, rows, 1 << level, 1 << level);
}

/* Merges sorted runs of columns in pairs. Each run is `width` words wide. */
PL_ALWAYS_INLINE void PL_TYPED(merge_columns)(__m256i *v, int levels, int width) {
    int rows = 1 << levels, mirror = 2 * width - WORDS;
    PL_UNROLLED
    for (int i = 0; i < rows / 2; i++) {
        __m256i *a = &v[i], *b = &v[rows - 1 - i], low = *a, high = pl_flip_words(*b, mirror);
        PL_TYPED(order)(&low, &high);
        *a = pl_blend_words(low, high, width);
        *b = pl_flip_words(pl_blend_words(high, low, width), mirror);
        PL_UNROLLED
        for (int bit = 2; bit > 0; bit--) {
            if (bit < WORDS || bit >= width)
                continue;
            pl_trade_words(a, b, bit);
            PL_TYPED(order)(a, b);
            pl_trade_words(a, b, bit);
        }
    }
    PL_TYPED(merge_rows)(v, rows, levels);
}

/* Sorts 2^levels vectors, which are at least as many as their lanes. */
PL_ALWAYS_INLINE void PL_TYPED(sort_matrix)(T *keys, int levels) {
    /* Keys that agree in their top three bits keep their order if those become 001, and are then
     * normal doubles. Only the sorts at seven borders hold keys that do not. */
    const int64_t top = INT64_MIN / 4, one = INT64_C(1) << 61;
    __m256i disguise = _mm256_set1_epi64x(WORDS == 1 ? 0 : (keys[0] & top) ^ one);
    __m256i v[16], differences = _mm256_setzero_si256();
    int rows = 1 << levels;
    PL_UNROLLED
    for (int i = 0; i < rows; i++) {
        v[i] = PL_TYPED(load)(keys + i * LANES) ^ disguise;
        differences |= v[i] ^ _mm256_set1_epi64x(one);
    }
    if (WORDS == 2 && !_mm256_testz_si256(differences, _mm256_set1_epi64x(top))) {
        PL_TYPED(insertion_sort)(keys, rows * LANES);
        return;
    }
    PL_UNROLLED
    for (int level = 0; level < levels; level++) {
        PL_TYPED(order_rows)(v, rows, 1 << level, (2 << level) - 1);
        PL_TYPED(merge_rows)(v, rows, level);
    }
    PL_UNROLLED
    for (int shift = WORDS - 1; shift < 3; shift++)
        PL_TYPED(merge_columns)(v, levels, 1 << shift);
    PL_UNROLLED
    for (int shift = 0; shift < 4 - WORDS; shift++) {
        PL_UNROLLED
        for (int i = 0; i < rows; i++)
            if ((i >> shift & 1) == 0)
                pl_trade_words(&v[i], &v[i | 1 << shift], WORDS << shift);
    }
    PL_UNROLLED
    for (int i = 0; i < rows; i++)
        _mm256_storeu_si256((void *)(keys + i % LANES * rows + i / LANES * LANES), v[i] ^ disguise);
}

/* The matrix is filled up with the keys next to these. Those before are no larger and those after
 * no smaller, so each stays within its own partition. */
static void PL_TYPED(sort_small)(T *keys, int64_t count, const PL_TYPED(part) * whole) {
    int64_t size = count <= SMALL / 2 ? SMALL / 2 : SMALL;
    if (whole->end - whole->first < size) {
        PL_TYPED(insertion_sort)(keys, count);
        return;
    }
    T *matrix = whole->end - keys < size ? whole->end - size : keys;
    if (size == SMALL)
        PL_TYPED(sort_matrix)(matrix, 4);
    else
        PL_TYPED(sort_matrix)(matrix, 3);
}

#undef WORDS
#undef LANES
#undef VECTOR
