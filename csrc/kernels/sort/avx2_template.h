/* What partitioning and small sorts need of AVX2, for keys of type T. */
#include "kernels/sort/avx2_words.h"
#include "kernels/sort/orders.h"

#define VECTOR __m256i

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

/* AVX2 has no minimum of 64-bit integers, so those are disguised as doubles. */
PL_ALWAYS_INLINE void PL_TYPED(order)(__m256i *low, __m256i *high) {
    __m256i a = *low, b = *high;
    *low = WORDS == 1 ? _mm256_min_epi32(a, b) : (__m256i)_mm256_min_pd((__m256d)a, (__m256d)b);
    *high = WORDS == 1 ? _mm256_max_epi32(a, b) : (__m256i)_mm256_max_pd((__m256d)a, (__m256d)b);
}

/* Keys that agree in their top three bits keep their order if those become 001, and are then normal
 * doubles. Only the sorts at seven borders hold keys that do not. */
PL_ALWAYS_INLINE bool PL_TYPED(find_disguise)(T key, const __m256i *v, int rows, __m256i *flips) {
    const int64_t top = INT64_MIN / 4, one = INT64_C(1) << 61;
    __m256i differences = _mm256_setzero_si256();
    PL_UNROLLED
    for (int i = 0; i < rows; i++)
        differences |= v[i] ^ _mm256_set1_epi64x(key);
    *flips = _mm256_set1_epi64x(WORDS == 1 ? 0 : (key & top) ^ one);
    return WORDS == 1 || _mm256_testz_si256(differences, _mm256_set1_epi64x(top));
}
