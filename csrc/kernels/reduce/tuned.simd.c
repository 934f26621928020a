#include "base/simd.h"
#include "kernels/reduce/reduce.h"

enum { STREAMS = 4 };

/* An odd number: streams a power of two apart would fight over the same cache sets. */
static int64_t stream_lines(int64_t lines) {
    int64_t each = lines / STREAMS;
    return each - (each > 0 && each % 2 == 0);
}

/* NEON's minimum and maximum of floats follow base/extremes.h, in one instruction. */
#ifdef __aarch64__
#include <arm_neon.h>
#define NEON_VECTOR_double float64x2_t
#define NEON_VECTOR_float float32x4_t
#define NEON_double(function) function##_f64
#define NEON_float(function) function##_f32
#endif

#define T double
#define TOTAL double
#define IS_FLOAT
#include "kernels/reduce/tuned_template.h"
#define T float
#define TOTAL double
#define IS_FLOAT
#include "kernels/reduce/tuned_template.h"
#define T int64_t
#define TOTAL uint64_t
#include "kernels/reduce/tuned_template.h"
#define T int32_t
#define TOTAL uint64_t
#include "kernels/reduce/tuned_template.h"
#define T uint8_t
#define TOTAL uint64_t
#include "kernels/reduce/tuned_template.h"

pl_scalar PL_FOR_THIS_ISA(pl_reduce_tuned)(pl_reduction operation, const parlab_array *a,
                                           const parlab_array *b, pl_range range) {
#define CASE(dtype, T, TOTAL, field)                                                               \
    case dtype:                                                                                    \
        return (pl_scalar){.field = reduce_##T(operation, a->data, b->data, range)};
    switch (a->dtype) { PL_FOR_EACH_DTYPE(CASE) }
    return (pl_scalar){0};
}
