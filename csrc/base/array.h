/* Typed vectors and matrices. Whoever creates an array owns its memory. */
#ifndef PL_BASE_ARRAY_H
#define PL_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#include "parlab.h"

enum { PL_DTYPE_COUNT = PARLAB_U8 + 1 };

/* Indexed by parlab_dtype, and NULL-terminated. */
extern const char *const pl_dtype_names[PL_DTYPE_COUNT + 1];

static inline size_t pl_dtype_size(parlab_dtype dtype) {
    static const size_t sizes[PL_DTYPE_COUNT] = {8, 4, 8, 4, 1};
    return sizes[dtype];
}

static inline bool pl_dtype_is_float(parlab_dtype dtype) {
    return dtype == PARLAB_F64 || dtype == PARLAB_F32;
}

/* An element or a result: `real` for the float types, `integer` for the others. */
typedef union {
    double real;
    int64_t integer;
    uint64_t bits; /* the integer, for arithmetic that wraps around */
} pl_scalar;

static inline pl_scalar pl_add_scalars(bool is_float, pl_scalar a, pl_scalar b) {
    return is_float ? (pl_scalar){.real = a.real + b.real} : (pl_scalar){.bits = a.bits + b.bits};
}

/* X(dtype, its C type, the type that it adds up in, the field of pl_scalar that has that type) */
#define PL_FOR_EACH_DTYPE(X)                                                                       \
    X(PARLAB_F64, double, double, real)                                                            \
    X(PARLAB_F32, float, double, real)                                                             \
    X(PARLAB_I64, int64_t, uint64_t, bits)                                                         \
    X(PARLAB_I32, int32_t, uint64_t, bits)                                                         \
    X(PARLAB_U8, uint8_t, uint64_t, bits)

/* The functions name_##dtype that such an X has defined, as a table that a dtype indexes. */
#define PL_BY_DTYPE(name)                                                                          \
    { name##_PARLAB_F64, name##_PARLAB_F32, name##_PARLAB_I64, name##_PARLAB_I32, name##_PARLAB_U8 }

/* Layouts: arrays without data yet. A length that overflows becomes INT64_MAX, which no memory
 * holds. */
static inline parlab_array pl_vector_layout(parlab_dtype dtype, int64_t length) {
    return (parlab_array){.length = length, .rows = 1, .cols = length, .rank = 1, .dtype = dtype};
}

static inline parlab_array pl_matrix_layout(parlab_dtype dtype, int64_t rows, int64_t cols) {
    int64_t length;
    if (__builtin_mul_overflow(rows, cols, &length))
        length = INT64_MAX;
    return (parlab_array){.length = length, .rows = rows, .cols = cols, .rank = 2, .dtype = dtype};
}

static inline bool pl_same_shape(const parlab_array *a, const parlab_array *b) {
    return a->rank == b->rank && a->rows == b->rows && a->cols == b->cols;
}

static inline bool pl_same_layout(const parlab_array *a, const parlab_array *b) {
    return a->dtype == b->dtype && pl_same_shape(a, b);
}

enum { PL_LAYOUT_TEXT = 64 };

/* "f64 vector of 3" or "f32 2x3 matrix". */
const char *pl_describe_layout(const parlab_array *array, char text[PL_LAYOUT_TEXT]);

/* For an array that exists, and whose size therefore fits. */
static inline size_t pl_array_bytes(const parlab_array *array) {
    return (size_t)array->length * pl_dtype_size(array->dtype);
}

/* Indices count from 0 here, and are not checked. */
static inline pl_scalar pl_array_get(const parlab_array *array, int64_t index) {
    switch (array->dtype) {
    case PARLAB_F64:
        return (pl_scalar){.real = ((const double *)array->data)[index]};
    case PARLAB_F32:
        return (pl_scalar){.real = ((const float *)array->data)[index]};
    case PARLAB_I64:
        return (pl_scalar){.integer = ((const int64_t *)array->data)[index]};
    case PARLAB_I32:
        return (pl_scalar){.integer = ((const int32_t *)array->data)[index]};
    default:
        return (pl_scalar){.integer = ((const uint8_t *)array->data)[index]};
    }
}

double pl_array_get_real(const parlab_array *array, int64_t index);

/* Each stores `value` if the element type can hold it, and returns whether it could. Floats round
 * to the nearest; nothing overflows, wraps or loses a fraction. */
bool pl_array_set_real(parlab_array *array, int64_t index, double value);
bool pl_array_set_integer(parlab_array *array, int64_t index, int64_t value);

/* Copies between arrays of one length. Returns the first index that `to` cannot hold, or -1. */
int64_t pl_array_convert(const parlab_array *from, parlab_array *to);

/* Floats uniform in [0, 1); integers uniform over the type's whole range. */
void pl_array_fill_random(parlab_array *array, uint64_t seed);

/* With the elements that a longer array would get from index `first` on. */
void pl_array_fill_random_from(parlab_array *array, uint64_t seed, int64_t first);

#endif
