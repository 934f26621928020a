/* Each operation on one element, as Lua does it: for double, float and int64_t. */
#ifndef PL_KERNELS_ELEMENTWISE_OPERATIONS_H
#define PL_KERNELS_ELEMENTWISE_OPERATIONS_H

#include <math.h>

#include "base/extremes.h"

/* glibc has these on whole vectors, within 4 units of the last place, but says so only under
 * -ffast-math. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define VECTORISED __attribute__((simd("notinbranch"), const))
VECTORISED double exp(double), log(double), sin(double), cos(double);
VECTORISED float expf(float), logf(float), sinf(float), cosf(float);
#endif

#define OPERATION(name, T, result)                                                                 \
    static inline T name##_##T(T a, T b) {                                                         \
        (void)b;                                                                                   \
        return result;                                                                             \
    }

/* `f` is the suffix of the type's functions in math.h. A remainder has the divisor's sign. */
#define FLOAT_OPERATIONS(T, f)                                                                     \
    static inline T modulo_##T(T a, T b) {                                                         \
        T rest = fmod##f(a, b);                                                                    \
        return (rest > 0 ? b < 0 : rest < 0 && b > 0) ? rest + b : rest;                           \
    }                                                                                              \
    OPERATION(add, T, a + b)                                                                       \
    OPERATION(subtract, T, a - b)                                                                  \
    OPERATION(multiply, T, (a) * (b))                                                              \
    OPERATION(divide, T, a / b)                                                                    \
    OPERATION(floor_divide, T, floor##f(a / b))                                                    \
    OPERATION(power, T, b == 2 ? a * a : pow##f(a, b))                                             \
    OPERATION(minimum, T, pl_minimum_##T(a, b))                                                    \
    OPERATION(maximum, T, pl_maximum_##T(a, b))                                                    \
    OPERATION(negate, T, -a)                                                                       \
    OPERATION(abs, T, fabs##f(a))                                                                  \
    OPERATION(floor, T, floor##f(a))                                                               \
    OPERATION(ceil, T, ceil##f(a))                                                                 \
    OPERATION(sqrt, T, sqrt##f(a))                                                                 \
    OPERATION(exp, T, exp##f(a))                                                                   \
    OPERATION(log, T, log##f(a))                                                                   \
    OPERATION(sin, T, sin##f(a))                                                                   \
    OPERATION(cos, T, cos##f(a))                                                                   \
    OPERATION(tan, T, tan##f(a))                                                                   \
    OPERATION(tanh, T, tanh##f(a))
FLOAT_OPERATIONS(double, )
FLOAT_OPERATIONS(float, f)

/* Integers wrap around. A divisor is not 0, and -1 is set apart because it may overflow. */
OPERATION(add, int64_t, (int64_t)((uint64_t)a + (uint64_t)b))
OPERATION(subtract, int64_t, (int64_t)((uint64_t)a - (uint64_t)b))
OPERATION(multiply, int64_t, (int64_t)((uint64_t)a *(uint64_t)b))
OPERATION(negate, int64_t, (int64_t)(0 - (uint64_t)a))
OPERATION(floor_divide, int64_t,
          b == -1 ? negate_int64_t(a, b) : a / b - (a % b != 0 && (a ^ b) < 0))
OPERATION(modulo, int64_t, b == -1 ? 0 : a % b + (a % b != 0 && (a ^ b) < 0 ? b : 0))
OPERATION(minimum, int64_t, pl_minimum_int64_t(a, b))
OPERATION(maximum, int64_t, pl_maximum_int64_t(a, b))
OPERATION(abs, int64_t, a < 0 ? negate_int64_t(a, b) : a)
OPERATION(floor, int64_t, a)
OPERATION(ceil, int64_t, a)

#endif
