/* Moving the eight 32-bit words of AVX2 vectors. A `key` is one or two of them, so one set of
 * functions serves both widths. Their integer arguments are constants after inlining. */
#ifndef PL_KERNELS_SORT_AVX2_WORDS_H
#define PL_KERNELS_SORT_AVX2_WORDS_H

#include "base/vector.h"

/* Each word changes places with the one whose number differs in these bits. */
PL_ALWAYS_INLINE __m256i pl_flip_words(__m256i words, int bits) {
    switch (bits) {
    case 0:
        return words;
    case 1:
        return _mm256_shuffle_epi32(words, 0xB1);
    case 2:
        return _mm256_shuffle_epi32(words, 0x4E);
    case 3:
        return _mm256_shuffle_epi32(words, 0x1B);
    case 6:
        return _mm256_permute4x64_epi64(words, 0x1B);
    default:
        return _mm256_permutevar8x32_epi32(words, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
    }
}

/* Trades the words of `a` whose numbers have the bit for those of `b` without it. Then flips `b`.
 */
PL_ALWAYS_INLINE void pl_trade_words(__m256i *a, __m256i *b, int bit, int flipped) {
    __m256i first = *a, second = *b;
    if (bit == 1) {
        *a = _mm256_blend_epi32(first, _mm256_slli_epi64(second, 32), 0xAA);
        *b = _mm256_blend_epi32(_mm256_srli_epi64(first, 32), second, 0xAA);
    } else if (bit == 2) {
        *a = _mm256_unpacklo_epi64(first, second);
        *b = _mm256_unpackhi_epi64(first, second);
    } else {
        *a = _mm256_permute2x128_si256(first, second, 0x20);
        *b = _mm256_permute2x128_si256(first, second, 0x31);
    }
    *b = pl_flip_words(*b, flipped);
}

/* In each run of 2 `width` words, takes the keys of `a` and `b` in turn: `a` gets those of the
 * runs' first halves, and `b` those of the second. */
PL_ALWAYS_INLINE void pl_interleave_words(__m256i *a, __m256i *b, int key, int width) {
    __m256i first = *a, second = *b;
    if (key == 1 && width > 1) {
        *a = _mm256_unpacklo_epi32(first, second);
        *b = _mm256_unpackhi_epi32(first, second);
    } else {
        pl_trade_words(a, b, key, 0);
    }
    if (width == 4)
        pl_trade_words(a, b, 4, 0);
}

/* Puts the keys of 2^levels rows in the order of their columns. There are no fewer rows than
 * columns. */
PL_ALWAYS_INLINE void pl_transpose_words(__m256i *v, int levels, int key) {
    int rows = 1 << levels, columns = 8 / key;
    PL_UNROLLED
    for (int shift = 0; shift < 4 - key; shift++) {
        PL_UNROLLED
        for (int i = 0; i < rows; i++)
            if ((i >> shift & 1) == 0)
                pl_trade_words(&v[i], &v[i | 1 << shift], key << shift, 0);
    }
    __m256i squares[16];
    PL_UNROLLED
    for (int i = 0; i < rows; i++)
        squares[i] = v[i];
    PL_UNROLLED
    for (int i = 0; i < rows; i++)
        v[i % columns * (rows / columns) + i / columns] = squares[i];
}

#endif
