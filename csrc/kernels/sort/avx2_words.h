/* Moving the eight 32-bit words of an AVX2 vector. A 64-bit key is two of them, so one set of
 * functions serves both widths. Their integer arguments are constants after inlining. */
#ifndef PL_KERNELS_SORT_AVX2_WORDS_H
#define PL_KERNELS_SORT_AVX2_WORDS_H

#include "base/vector.h"

/* Each word changes places with the one whose number differs in these bits. */
PL_ALWAYS_INLINE __m256i pl_flip_words(__m256i words, int bits) {
    switch (bits) {
    case 1:
        return _mm256_shuffle_epi32(words, 0xB1);
    case 2:
        return _mm256_shuffle_epi32(words, 0x4E);
    case 3:
        return _mm256_shuffle_epi32(words, 0x1B);
    case 4:
        return _mm256_permute2x128_si256(words, words, 1);
    case 6:
        return _mm256_permute4x64_epi64(words, 0x1B);
    default:
        return _mm256_permutevar8x32_epi32(words, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
    }
}

/* The words of `upper` whose numbers have the bit, and the others of `lower`. */
PL_ALWAYS_INLINE __m256i pl_blend_words(__m256i lower, __m256i upper, int bit) {
    if (bit == 1)
        return _mm256_blend_epi32(lower, upper, 0xAA);
    if (bit == 2)
        return _mm256_blend_epi32(lower, upper, 0xCC);
    return _mm256_blend_epi32(lower, upper, 0xF0);
}

/* One step of a transposition: the words of `a` with the bit for those of `b` without it. */
PL_ALWAYS_INLINE void pl_trade_words(__m256i *a, __m256i *b, int bit) {
    __m256i first = *a, second = *b;
    if (bit == 1) {
        *a = pl_blend_words(first, _mm256_slli_epi64(second, 32), 1);
        *b = pl_blend_words(_mm256_srli_epi64(first, 32), second, 1);
    } else if (bit == 2) {
        *a = _mm256_unpacklo_epi64(first, second);
        *b = _mm256_unpackhi_epi64(first, second);
    } else {
        *a = _mm256_permute2x128_si256(first, second, 0x20);
        *b = _mm256_permute2x128_si256(first, second, 0x31);
    }
}

#endif
