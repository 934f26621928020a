/* The one rule for a minimum or a maximum, as in IEEE 754-2019: a NaN gives NaN, and -0 is less
 * than +0. The order of the operands therefore never matters. */
#ifndef PL_BASE_EXTREMES_H
#define PL_BASE_EXTREMES_H

#include <stdint.h>

/* The comparison is made in both orders. The results differ only for a NaN and for zeros of unlike
 * signs, where the OR of their bits is NaN and -0. It has no branch, so it vectorises. */
#define PL_FLOAT_EXTREMES(T, BITS)                                                                 \
    static inline T pl_minimum_##T(T a, T b) {                                                     \
        union {                                                                                    \
            T value;                                                                               \
            BITS bits;                                                                             \
        } one = {a < b ? a : b}, other = {b < a ? b : a};                                          \
        one.bits |= other.bits;                                                                    \
        return one.value;                                                                          \
    }                                                                                              \
    static inline T pl_maximum_##T(T a, T b) {                                                     \
        return -pl_minimum_##T(-a, -b);                                                            \
    }
PL_FLOAT_EXTREMES(double, uint64_t)
PL_FLOAT_EXTREMES(float, uint32_t)

#define PL_INTEGER_EXTREMES(T)                                                                     \
    static inline T pl_minimum_##T(T a, T b) {                                                     \
        return a < b ? a : b;                                                                      \
    }                                                                                              \
    static inline T pl_maximum_##T(T a, T b) {                                                     \
        return a > b ? a : b;                                                                      \
    }
PL_INTEGER_EXTREMES(int64_t)
PL_INTEGER_EXTREMES(int32_t)
PL_INTEGER_EXTREMES(uint8_t)

#endif
