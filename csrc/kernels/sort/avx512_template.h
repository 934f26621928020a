/* Partitioning and small sorts with AVX-512, for keys of type T. OP(name) is the intrinsic for
 * them. */
#include "kernels/sort/orders.h"

#define OP(name) PL_JOIN(PL_JOIN(_mm512, name), EPI)
#define VECTOR __m512i
#define LANES PL_LANES(T)
#define SMALL (16 * PL_LANES(T))

/* GCC 12 may spill a comparison's mask as one byte, and read it back as a whole word. */
#define PL_SETTLE_MASK(mask) __asm__("" : "+r"(mask))

/* The first `count` lanes; all of them from LANES on. */
static inline unsigned PL_TYPED(first_lanes)(int64_t count) {
    return _bzhi_u32(~0U, (unsigned)pl_min(pl_max(count, 0), LANES));
}

/* Sends the `valid` lanes to the two ends of the free room. */
static inline void PL_TYPED(deal)(__m512i keys, unsigned valid, __m512i pivot, T **left,
                                  T **right) {
    __auto_type below = PL_JOIN(OP(mask_cmplt), mask)(valid, keys, pivot);
    PL_SETTLE_MASK(below);
    unsigned small = below, large = valid ^ small;
    int small_count = __builtin_popcount(small),
        large_count = __builtin_popcount(valid) - small_count;
    OP(mask_storeu)(*left, _bzhi_u32(~0U, small_count), OP(maskz_compress)(small, keys));
    *left += small_count;
    *right -= large_count;
    OP(mask_storeu)(*right, _bzhi_u32(~0U, large_count), OP(maskz_compress)(large, keys));
}

/* Likewise for all the lanes, where each end has room for a whole vector. */
static inline void PL_TYPED(deal_all)(__m512i keys, T pivot_key, T **left, T **right) {
    __m512i pivot = OP(set1)(pivot_key);
    if (LANES != 8) {
        PL_TYPED(deal)(keys, PL_TYPED(first_lanes)(LANES), pivot, left, right);
        return;
    }
    __mmask8 small = _mm512_cmplt_epi64_mask(keys, pivot);
    PL_SETTLE_MASK(small);
    __m128i order = _mm_loadu_si64(&pl_partition_orders[small]);
    __m512i parted = _mm512_permutexvar_epi64(_mm512_cvtepu8_epi64(order), keys);
    _mm512_storeu_si512(*left, parted);
    _mm512_storeu_si512(*right - LANES, parted);
    *left += __builtin_popcountll(small);
    *right += __builtin_popcountll(small) - LANES;
}

/* Fewer keys than a vector has. */
static inline void PL_TYPED(deal_few)(const T *keys, int64_t count, T pivot, T **left, T **right) {
    unsigned valid = PL_TYPED(first_lanes)(count);
    PL_TYPED(deal)(OP(maskz_loadu)(valid, keys), valid, OP(set1)(pivot), left, right);
}

#include "kernels/sort/split_template.h"

PL_ALWAYS_INLINE __m512i PL_TYPED(partners)(__m512i keys, int flipped_bits) {
    typedef T lanes PL_VECTOR;
    return OP(permutexvar)((__m512i)((lanes){PL_RUN(LIKE, 0)} ^ flipped_bits), keys);
}

/* Orders each lane with the one whose number differs in these bits. */
PL_ALWAYS_INLINE __m512i PL_TYPED(order_lanes)(__m512i keys, int flipped_bits) {
    unsigned upper = flipped_bits >= 8   ? 0xFF00
                     : flipped_bits >= 4 ? 0xF0F0
                     : flipped_bits >= 2 ? 0xCCCC
                                         : 0xAAAA;
    __m512i others = PL_TYPED(partners)(keys, flipped_bits);
    return OP(mask_max)(OP(min)(keys, others), upper & PL_TYPED(first_lanes)(LANES), keys, others);
}

/* Sorts each run of `size` lanes that rises and then falls. */
PL_ALWAYS_INLINE __m512i PL_TYPED(merge_lanes)(__m512i keys, int size) {
    PL_UNROLLED
    for (int shift = 3; shift >= 0; shift--)
        keys = 1 << shift < size ? PL_TYPED(order_lanes)(keys, 1 << shift) : keys;
    return keys;
}

/* Orders each vector with the one whose number differs in these bits; `top` is the highest. */
PL_ALWAYS_INLINE void PL_TYPED(order_vectors)(__m512i *v, int vectors, int top, bool mirrored) {
    PL_UNROLLED
    for (int i = 0; i < vectors; i++) {
        int other = i ^ (mirrored ? 2 * top - 1 : top);
        if (i & top)
            continue;
        __m512i partner = mirrored ? PL_TYPED(partners)(v[other], LANES - 1) : v[other];
        v[other] = OP(max)(v[i], partner);
        v[i] = OP(min)(v[i], partner);
    }
}

/* Batcher's bitonic network on 2^levels vectors, in registers. The last are filled up with the
 * largest key. */
PL_ALWAYS_INLINE void PL_TYPED(sort_vectors)(T *keys, int64_t count, int levels) {
    int vectors = 1 << levels;
    __m512i v[16];
    PL_UNROLLED
    for (int i = 0; i < vectors; i++) {
        v[i] = OP(mask_loadu)(OP(set1)(LARGEST), PL_TYPED(first_lanes)(count - i * LANES),
                              keys + i * LANES);
        PL_UNROLLED
        for (int shift = 0; shift < 4; shift++)
            v[i] = 1 << shift < LANES
                       ? PL_TYPED(merge_lanes)(PL_TYPED(order_lanes)(v[i], (2 << shift) - 1),
                                               1 << shift)
                       : v[i];
    }
    PL_UNROLLED
    for (int level = 0; level < levels; level++) {
        PL_UNROLLED
        for (int shift = level; shift >= 0; shift--)
            PL_TYPED(order_vectors)(v, vectors, 1 << shift, shift == level);
        PL_UNROLLED
        for (int i = 0; i < vectors; i++)
            v[i] = PL_TYPED(merge_lanes)(v[i], LANES);
    }
    PL_UNROLLED
    for (int i = 0; i < vectors; i++)
        OP(mask_storeu)(keys + i * LANES, PL_TYPED(first_lanes)(count - i * LANES), v[i]);
}

static void PL_TYPED(sort_small)(T *keys, int64_t count, const PL_TYPED(part) * whole) {
    (void)whole;
    if (count <= 2 * LANES)
        PL_TYPED(sort_vectors)(keys, count, 1);
    else if (count <= 4 * LANES)
        PL_TYPED(sort_vectors)(keys, count, 2);
    else if (count <= 8 * LANES)
        PL_TYPED(sort_vectors)(keys, count, 3);
    else
        PL_TYPED(sort_vectors)(keys, count, 4);
}

#undef LANES
#undef VECTOR
#undef OP
