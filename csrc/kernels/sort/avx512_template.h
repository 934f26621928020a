/* What partitioning and small sorts need of AVX-512, for keys of type T. */
#include "kernels/sort/avx512_words.h"
#include "kernels/sort/orders.h"

#define VECTOR __m512i
#define OP(name) PL_JOIN(PL_JOIN(_mm512, name), EPI) /* the intrinsic for such keys */

/* Sends the keys to the two ends of the free room, which each have room for a whole vector. */
static inline void PL_TYPED(deal_all)(__m512i keys, T pivot, T **left, T **right) {
    __auto_type below = PL_JOIN(OP(cmplt), mask)(keys, OP(set1)(pivot));
    __auto_type small = below;
    PL_SETTLE_MASK(small);
    __m512i parted;
    if (WORDS == 2) {
        __m128i order = _mm_loadu_si64(&pl_partition_orders[small]);
        parted = _mm512_permutexvar_epi64(_mm512_cvtepu8_epi64(order), keys);
    } else { /* a table for sixteen lanes would not fit the cache */
        __m512i large = _mm512_mask_compress_epi32(keys, _knot_mask16(below), keys);
        parted = _mm512_mask_compress_epi32(pl_reverse_words(large), below, keys);
    }
    _mm512_storeu_si512(*left, parted);
    _mm512_storeu_si512(*right - LANES, parted);
    *left += __builtin_popcountll(small);
    *right += __builtin_popcountll(small) - LANES;
}

/* Fewer keys than a vector has. */
static inline void PL_TYPED(deal_few)(const T *from, int64_t count, T pivot, T **left, T **right) {
    unsigned valid = _bzhi_u32(~0U, (unsigned)count);
    __m512i keys = OP(maskz_loadu)(valid, from);
    __auto_type small = PL_JOIN(OP(mask_cmplt), mask)(valid, keys, OP(set1)(pivot));
    PL_SETTLE_MASK(small);
    int small_count = __builtin_popcount(small);
    OP(mask_storeu)(*left, _bzhi_u32(~0U, small_count), OP(maskz_compress)(small, keys));
    *left += small_count;
    *right -= count - small_count;
    OP(mask_storeu)(*right, valid >> small_count, OP(maskz_compress)(valid ^ small, keys));
}

/* Intel's processors find a minimum or a maximum on one port, and an exclusive or on two. */
PL_ALWAYS_INLINE void PL_TYPED(order)(__m512i *low, __m512i *high) {
    enum { XOR_OF_THREE = 0x96 };
    __m512i least = OP(min)(*low, *high);
    *high = _mm512_ternarylogic_epi32(*high, *low, least, XOR_OF_THREE);
    *low = least;
}

/* `order` takes the keys as they are. */
PL_ALWAYS_INLINE bool PL_TYPED(find_disguise)(T key, const __m512i *v, int rows, __m512i *flips) {
    (void)key, (void)v, (void)rows;
    *flips = _mm512_setzero_si512();
    return true;
}
