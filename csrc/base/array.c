#include "base/array.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/random.h"

const char *const pl_dtype_names[PL_DTYPE_COUNT + 1] = {"f64", "f32", "i64", "i32", "u8", NULL};

const char *pl_describe_layout(const parlab_array *array, char text[PL_LAYOUT_TEXT]) {
    const char *dtype = pl_dtype_names[array->dtype];
    if (array->rank == 1)
        (void)snprintf(text, PL_LAYOUT_TEXT, "%s vector of %" PRId64, dtype, array->length);
    else
        (void)snprintf(text, PL_LAYOUT_TEXT, "%s %" PRId64 "x%" PRId64 " matrix", dtype,
                       array->rows, array->cols);
    return text;
}

double pl_array_get_real(const parlab_array *array, int64_t index) {
    pl_scalar value = pl_array_get(array, index);
    return pl_dtype_is_float(array->dtype) ? value.real : (double)value.integer;
}

static bool set_float(parlab_array *array, int64_t index, double value) {
    if (array->dtype == PARLAB_F64) {
        ((double *)array->data)[index] = value;
        return true;
    }
    if (isfinite(value) && isinf((float)value))
        return false;
    ((float *)array->data)[index] = (float)value;
    return true;
}

bool pl_array_set_integer(parlab_array *array, int64_t index, int64_t value) {
    switch (array->dtype) {
    case PARLAB_I64:
        ((int64_t *)array->data)[index] = value;
        return true;
    case PARLAB_I32:
        if (value < INT32_MIN || value > INT32_MAX)
            return false;
        ((int32_t *)array->data)[index] = (int32_t)value;
        return true;
    case PARLAB_U8:
        if (value < 0 || value > UINT8_MAX)
            return false;
        ((uint8_t *)array->data)[index] = (uint8_t)value;
        return true;
    default:
        return set_float(array, index, (double)value);
    }
}

bool pl_array_set_real(parlab_array *array, int64_t index, double value) {
    if (pl_dtype_is_float(array->dtype))
        return set_float(array, index, value);
    bool is_integer = value >= -0x1p63 && value < 0x1p63 && value == floor(value);
    return is_integer && pl_array_set_integer(array, index, (int64_t)value);
}

int64_t pl_array_convert(const parlab_array *from, parlab_array *to) {
    if (from->dtype == to->dtype) {
        memcpy(to->data, from->data, pl_array_bytes(from));
        return -1;
    }
    for (int64_t i = 0; i < from->length; i++) {
        pl_scalar value = pl_array_get(from, i);
        bool held = pl_dtype_is_float(from->dtype) ? pl_array_set_real(to, i, value.real)
                                                   : pl_array_set_integer(to, i, value.integer);
        if (!held)
            return i;
    }
    return -1;
}

void pl_array_fill_random(parlab_array *array, uint64_t seed) {
    pl_array_fill_random_from(array, seed, 0);
}

void pl_array_fill_random_from(parlab_array *array, uint64_t seed, int64_t first) {
    uint64_t stream = pl_random_skip(pl_random_stream(seed), (uint64_t)first);
    uint64_t length = (uint64_t)array->length;
    void *data = array->data;
    switch (array->dtype) {
    case PARLAB_F64:
        for (uint64_t i = 0; i < length; i++)
            ((double *)data)[i] = pl_random_unit(stream, i);
        break;
    case PARLAB_F32: /* from 24 bits: rounding a double could give 1 */
        for (uint64_t i = 0; i < length; i++)
            ((float *)data)[i] = (float)(pl_random_bits(stream, i) >> 40) * 0x1p-24F;
        break;
    case PARLAB_I64:
        for (uint64_t i = 0; i < length; i++)
            ((uint64_t *)data)[i] = pl_random_bits(stream, i);
        break;
    case PARLAB_I32:
        for (uint64_t i = 0; i < length; i++)
            ((uint32_t *)data)[i] = (uint32_t)(pl_random_bits(stream, i) >> 32);
        break;
    case PARLAB_U8:
        for (uint64_t i = 0; i < length; i++)
            ((uint8_t *)data)[i] = (uint8_t)(pl_random_bits(stream, i) >> 56);
        break;
    }
}
