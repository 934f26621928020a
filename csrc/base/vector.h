/* The vector operations that the compilers' extensions lack, for *.simd.c files. */
#ifndef PL_BASE_VECTOR_H
#define PL_BASE_VECTOR_H

#include "base/simd.h"

#ifdef __x86_64__
#include <immintrin.h>

#if PL_VECTOR_BYTES == 64
#define PL_X86(operation) _mm512_##operation
#elif PL_VECTOR_BYTES == 32
#define PL_X86(operation) _mm256_##operation
#else
#define PL_X86(operation) _mm_##operation
#endif

/* Lane by lane, a < b ? a : b. */
static inline vector_double pl_least_double(vector_double a, vector_double b) {
    return PL_X86(min_pd)(a, b);
}

static inline vector_float pl_least_float(vector_float a, vector_float b) {
    return PL_X86(min_ps)(a, b);
}

/* Stores past the caches, which spares reading the line first. `to` is aligned to a vector. Another
 * thread may only read it after pl_end_streaming. */
static inline void pl_stream(void *to, vector_double bits) {
    PL_X86(stream_pd)(to, bits);
}

static inline void pl_end_streaming(void) {
    _mm_sfence();
}

#else

static inline vector_double pl_least_double(vector_double a, vector_double b) {
    return (vector_double)(((lanes_double)a & (a < b)) | ((lanes_double)b & ~(a < b)));
}

static inline vector_float pl_least_float(vector_float a, vector_float b) {
    return (vector_float)(((lanes_float)a & (a < b)) | ((lanes_float)b & ~(a < b)));
}

static inline void pl_stream(void *to, vector_double bits) {
    *(vector_double *)to = bits;
}

static inline void pl_end_streaming(void) {
}

#endif

/* Each reads or writes the first `count` lanes, and no memory beyond. The others read as 0. */
#if PL_VECTOR_BYTES == 64
#define PL_FIRST_LANES(T, suffix)                                                                  \
    static inline vector_##T pl_load_first_##T(const T *from, int64_t count) {                     \
        return _mm512_maskz_loadu_##suffix((1U << count) - 1, from);                               \
    }                                                                                              \
    static inline void pl_store_first_##T(void *to, int64_t count, vector_##T lanes) {             \
        _mm512_mask_storeu_##suffix(to, (1U << count) - 1, lanes);                                 \
    }
#elif PL_VECTOR_BYTES == 32
#define PL_FIRST_LANES(T, suffix)                                                                  \
    static inline __m256i pl_first_lanes_##T(int64_t count) {                                      \
        return (__m256i)((lanes_##T){PL_RUN(T, 0)} < (int)count);                                  \
    }                                                                                              \
    static inline vector_##T pl_load_first_##T(const T *from, int64_t count) {                     \
        return _mm256_maskload_##suffix(from, pl_first_lanes_##T(count));                          \
    }                                                                                              \
    static inline void pl_store_first_##T(void *to, int64_t count, vector_##T lanes) {             \
        _mm256_maskstore_##suffix(to, pl_first_lanes_##T(count), lanes);                           \
    }
#else
#define PL_LANE_OR_ZERO(lane, from) ((lane) < count ? (from)[lane] : 0)
#define PL_FIRST_LANES(T, suffix)                                                                  \
    static inline vector_##T pl_load_first_##T(const T *from, int64_t count) {                     \
        return (vector_##T){PL_PICK(T, PL_LANE_OR_ZERO, from)};                                    \
    }                                                                                              \
    static inline void pl_store_first_##T(void *to, int64_t count, vector_##T lanes) {             \
        for (int lane = 0; lane < PL_LANES(T) && lane < count; lane++)                             \
            ((T *)to)[lane] = lanes[lane];                                                         \
    }
#endif
PL_FIRST_LANES(double, pd)
PL_FIRST_LANES(float, ps)

#endif
