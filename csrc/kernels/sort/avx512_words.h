/* Moving the sixteen 32-bit words of AVX-512 vectors, as avx2_words.h describes for eight. */
#ifndef PL_KERNELS_SORT_AVX512_WORDS_H
#define PL_KERNELS_SORT_AVX512_WORDS_H

#include "base/vector.h"

/* GCC 12 may spill a comparison's mask as one byte, and read it back as a whole word. */
#define PL_SETTLE_MASK(mask) __asm__("" : "+r"(mask))

PL_ALWAYS_INLINE __m512i pl_reverse_words(__m512i words) {
    return _mm512_permutexvar_epi32((__m512i)(15 - (lanes_float){PL_RUN(float, 0)}), words);
}

/* Each takes these words of the two side by side. */
PL_ALWAYS_INLINE void pl_pick_words(__m512i *a, __m512i *b, lanes_float for_a, lanes_float for_b) {
    __m512i first = *a, second = *b;
    *a = _mm512_permutex2var_epi32(first, (__m512i)for_a, second);
    *b = _mm512_permutex2var_epi32(first, (__m512i)for_b, second);
}

PL_ALWAYS_INLINE void pl_trade_words(__m512i *a, __m512i *b, int bit, int flipped) {
    lanes_float word = {PL_RUN(float, 0)}, image = word ^ flipped;
    pl_pick_words(a, b, (word & ~bit) | (word & bit) * (16 / bit),
                  image | bit | (image & bit) * (16 / bit));
}

PL_ALWAYS_INLINE void pl_interleave_words(__m512i *a, __m512i *b, int key, int width) {
    lanes_float word = {PL_RUN(float, 0)};
    lanes_float from = (word & -2 * width) | (word >> 1 & (width - key)) | (word & (key - 1)) |
                       (word & key) * (16 / key);
    pl_pick_words(a, b, from, from | width);
}

/* Each round of interleaving moves one bit of the row's number into that of the lane. */
PL_ALWAYS_INLINE void pl_transpose_words(__m512i *v, int levels, int key) {
    int rows = 1 << levels;
    PL_UNROLLED
    for (int level = levels - 1; level >= 0; level--) {
        PL_UNROLLED
        for (int i = 0; i < rows; i++)
            if ((i >> level & 1) == 0)
                pl_interleave_words(&v[i], &v[i | 1 << level], key, 8);
    }
}

#endif
