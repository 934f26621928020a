/* For *.simd.c files, which the Makefile compiles once for each instruction set. They are written
 * with the vector extensions of GCC and Clang, so one source serves every vector width. */
#ifndef PL_BASE_SIMD_H
#define PL_BASE_SIMD_H

#include <stdint.h>

#if defined(__AVX512F__)
#define PL_VECTOR_BYTES 64
#define PL_PICK_double PL_PICK_8
#define PL_PICK_float PL_PICK_16
#elif defined(__AVX2__)
#define PL_VECTOR_BYTES 32
#define PL_PICK_double PL_PICK_4
#define PL_PICK_float PL_PICK_8
#else
#define PL_VECTOR_BYTES 16
#define PL_PICK_double PL_PICK_2
#define PL_PICK_float PL_PICK_4
#endif

#define PL_JOIN_TOKENS(a, b) a##_##b
#define PL_JOIN(a, b) PL_JOIN_TOKENS(a, b)

/* The name that this compilation gives to something that it exports. */
#define PL_FOR_THIS_ISA(name) PL_JOIN(name, PL_ISA)

/* A *_template.h file is included once for each element type T, and names its functions so. */
#define PL_TYPED(name) PL_JOIN(name, T)

/* Vectors that may be read and written at any element of an array. */
#define PL_VECTOR __attribute__((vector_size(PL_VECTOR_BYTES), aligned(1), may_alias))
typedef double vector_double PL_VECTOR;
typedef float vector_float PL_VECTOR;
typedef int64_t lanes_double PL_VECTOR; /* lane numbers */
typedef int32_t lanes_float PL_VECTOR;

#define PL_LANES(type) ((int64_t)(PL_VECTOR_BYTES / sizeof(type)))

/* A vector of the lanes with these constant numbers, out of two vectors side by side. */
#ifdef __clang__
#define PL_SHUFFLE(type, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define PL_SHUFFLE(type, a, b, ...) __builtin_shuffle(a, b, (PL_JOIN(lanes, type)){__VA_ARGS__})
#endif

/* pick(lane, argument) for each lane. */
#define PL_PICK_2(pick, argument, first) pick(first, argument), pick((first) + 1, argument)
#define PL_PICK_4(pick, argument, first)                                                           \
    PL_PICK_2(pick, argument, first), PL_PICK_2(pick, argument, (first) + 2)
#define PL_PICK_8(pick, argument, first)                                                           \
    PL_PICK_4(pick, argument, first), PL_PICK_4(pick, argument, (first) + 4)
#define PL_PICK_16(pick, argument, first)                                                          \
    PL_PICK_8(pick, argument, first), PL_PICK_8(pick, argument, (first) + 8)
#define PL_PICK(type, pick, argument) PL_JOIN(PL_PICK, type)(pick, argument, 0)

/* The numbers of the lanes, from `first` on; and those lanes of two vectors. */
#define PL_PLUS(lane, first) ((lane) + (first))
#define PL_RUN(type, first) PL_PICK(type, PL_PLUS, first)
#define PL_WINDOW(type, a, b, first) PL_SHUFFLE(type, a, b, PL_RUN(type, first))

#define PL_ALWAYS_INLINE static inline __attribute__((always_inline))

/* Unrolled completely, a loop over an array of vectors keeps them all in registers. */
#define PL_UNROLLED _Pragma("GCC unroll 16")

#endif
