/* Introsort (Musser, 1997) for keys of type T: quicksort, with heapsort where it goes too deep. */

/* All that one thread sorts. */
typedef struct {
    T *first, *end;
    const pl_stop *stop;
} PL_TYPED(part);

static inline void PL_TYPED(insertion_sort)(T *keys, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        T key = keys[i];
        int64_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

/* These define `split`, and `sort_small` for up to SMALL keys. */
#if PL_VECTOR_BYTES == 16
#include "kernels/sort/scalar_template.h"
#else
#define SMALL (LANES << LEVELS)
#if PL_VECTOR_BYTES == 64
#include "kernels/sort/avx512_template.h"
#else
#include "kernels/sort/avx2_template.h"
#endif
#include "kernels/sort/network_template.h"
#include "kernels/sort/split_template.h"
#endif

/* Flipping a negative float's other bits puts the floats in order. The NaNs with a sign bit are
 * then the smallest keys, and the subtraction takes them round to the top. */
static inline T PL_TYPED(from_float)(T bits) {
    return (T)((uint64_t)(bits < 0 ? bits ^ LARGEST : bits) - NEGATIVE_NANS);
}

static void PL_TYPED(from_floats)(void *data, pl_range range) {
    T *keys = data;
    for (int64_t i = range.first; i < range.end; i++)
        keys[i] = PL_TYPED(from_float)(keys[i]);
}

static void PL_TYPED(to_floats)(void *data, pl_range range) {
    T *keys = data;
    for (int64_t i = range.first; i < range.end; i++) {
        T ordered = (T)((uint64_t)keys[i] + NEGATIVE_NANS);
        keys[i] = ordered < 0 ? ordered ^ LARGEST : ordered;
    }
}

static void PL_TYPED(sift_down)(T *heap, int64_t count, int64_t at) {
    T key = heap[at];
    for (int64_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1] > heap[child];
        if (heap[child] <= key)
            break;
        heap[at] = heap[child];
    }
    heap[at] = key;
}

static void PL_TYPED(heapsort)(T *keys, int64_t count) {
    for (int64_t at = count / 2 - 1; at >= 0; at--)
        PL_TYPED(sift_down)(keys, count, at);
    while (--count > 0) {
        T largest = keys[0];
        keys[0] = keys[count];
        keys[count] = largest;
        PL_TYPED(sift_down)(keys, count, 0);
    }
}

static inline T PL_TYPED(median)(T a, T b, T c) {
    T low = a < b ? a : b, high = a < b ? b : a;
    high = c < high ? c : high;
    return low < high ? high : low;
}

/* Tukey's median of medians, of nine evenly spaced keys. */
static T PL_TYPED(ninther)(const T *keys, int64_t count) {
    int64_t step = count / 9;
    T medians[3];
    for (int64_t i = 0; i < 3; i++)
        medians[i] = PL_TYPED(median)(keys[i * step], keys[(i + 3) * step], keys[(i + 6) * step]);
    return PL_TYPED(median)(medians[0], medians[1], medians[2]);
}

/* The median of a sample; or the next larger key, if repeats make that the more even split. */
static T PL_TYPED(choose_pivot)(const T *keys, int64_t count) {
    if (count / KEYS_FOR_EACH_SAMPLED < SMALL)
        return PL_TYPED(ninther)(keys, count);
    T sample[SMALL];
    int64_t step = (count / SMALL - 1) | 1; /* odd, for keys whose period is a power of two */
    for (int64_t i = 0; i < SMALL; i++)
        sample[i] = keys[i * step];
    PL_TYPED(sort_small)(sample, SMALL, &(PL_TYPED(part)){sample, sample + SMALL, NULL});
    for (int64_t below = SMALL / 2 - 1, above = SMALL / 2; below >= 0; below--, above++)
        if (sample[below] != sample[above])
            return sample[above];
    return sample[0];
}

static bool PL_TYPED(is_sorted)(const void *data, pl_range range, bool as_floats) {
    enum { BLOCK = 256 };
    const T *keys = data;
    for (int64_t first = range.first; first < range.end - 1; first += BLOCK) {
        T descents = 0;
        for (int64_t i = first; i < pl_min(first + BLOCK, range.end - 1); i++)
            descents |= as_floats
                            ? PL_TYPED(from_float)(keys[i]) > PL_TYPED(from_float)(keys[i + 1])
                            : keys[i] > keys[i + 1];
        if (descents != 0)
            return false;
    }
    return true;
}

/* No key is less than `least`. */
// NOLINTNEXTLINE(misc-no-recursion): `splits_left` bounds the depth
static void PL_TYPED(introsort)(T *keys, int64_t count, T least, int splits_left,
                                const PL_TYPED(part) * whole) {
    while (count > SMALL) {
        if (count > LONGEST_UNWATCHED && pl_stop_requested(whole->stop))
            return;
        if (splits_left-- == 0) {
            PL_TYPED(heapsort)(keys, count);
            return;
        }
        T pivot = PL_TYPED(choose_pivot)(keys, count);
        if (keys[count - 1] == pivot && PL_TYPED(is_sorted)(keys, (pl_range){0, count}, false))
            return;
        /* The copies of the least key are put in place at once. Some key is larger, or they would
         * have been sorted. */
        bool is_repeated = pivot == least;
        int64_t done = PL_TYPED(split)(keys, count, is_repeated ? pivot + 1 : pivot);
        if (!is_repeated)
            PL_TYPED(introsort)(keys, done, least, splits_left, whole);
        least = pivot;
        keys += done;
        count -= done;
    }
    if (count > 1)
        PL_TYPED(sort_small)(keys, count, whole);
}

static void PL_TYPED(sort)(void *keys, pl_range range, const pl_stop *stop) {
    int64_t count = range.end - range.first;
    int bits = 64 - __builtin_clzll((uint64_t)count | 1);
    PL_TYPED(part) whole = {(T *)keys + range.first, (T *)keys + range.end, stop};
    PL_TYPED(introsort)(whole.first, count, -LARGEST - 1, SPLITS_FOR_EACH_BIT * bits, &whole);
}

static int64_t PL_TYPED(partition)(void *keys, pl_range range, int64_t pivot) {
    return range.first +
           PL_TYPED(split)((T *)keys + range.first, range.end - range.first, (T)pivot);
}

static void PL_TYPED(swap)(void *keys, int64_t first, int64_t last, int64_t count) {
    T *restrict front = (T *)keys + first, *restrict back = (T *)keys + last;
    for (int64_t i = 0; i < count; i++) {
        T key = front[i];
        front[i] = back[-i];
        back[-i] = key;
    }
}

static void PL_TYPED(fill)(const parlab_array *array, pl_range range, int64_t key) {
    typedef T lanes PL_VECTOR;
    T *next = (T *)array->data + range.first, *end = (T *)array->data + range.end;
    if (pl_should_stream(array)) {
        while (next < end && (uintptr_t)next % PL_VECTOR_BYTES != 0)
            *next++ = (T)key;
        for (; end - next >= LANES; next += LANES)
            pl_stream(next, (vector_double)((lanes){0} + (T)key));
        pl_end_streaming();
    }
    while (next < end)
        *next++ = (T)key;
}

static const pl_key_routines PL_TYPED(routines) = {
    PL_TYPED(from_floats), PL_TYPED(to_floats), PL_TYPED(is_sorted), PL_TYPED(partition),
    PL_TYPED(sort),        PL_TYPED(swap),      PL_TYPED(fill),
};

#undef SMALL
#undef EPI
#undef NEGATIVE_NANS
#undef LARGEST
#undef T
