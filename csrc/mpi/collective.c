#include "mpi/collective.h"

#include <math.h>

#include "base/common.h"
#include "kernels/reduce/reduce.h"

const char *const pl_operator_names[] = {"sum", "product", "min", "max", "and", "or", NULL};

void pl_wait_for_all(const pl_group *group) {
    double start = pl_uncharged_clock();
    MPI_Barrier(group->internal);
    pl_charge(PL_WAITING, start);
}

/* MPI's algorithms for long messages count in ints too, so these go in pieces. */
enum { PIECE_BYTES = 1 << 28 };

void pl_broadcast(const pl_group *group, int root, void *data, size_t bytes) {
    double start = pl_uncharged_clock();
    for (int64_t done = 0; done < (int64_t)bytes; done += PIECE_BYTES)
        MPI_Bcast((char *)data + done, (int)pl_min(PIECE_BYTES, (int64_t)bytes - done), MPI_BYTE,
                  root, group->internal);
    pl_charge(PL_COMMUNICATING, start);
}

/* MPI's own minimum and maximum may drop a NaN, and Open MPI's sum of bytes saturates in some lanes
 * of a vector and wraps around in the others. */
#define OPERATOR(name, T, result)                                                                  \
    static void name(void *from, void *into, int *count, MPI_Datatype *type) {                     \
        (void)type;                                                                                \
        for (int i = 0, end = *count; i < end; i++) {                                              \
            T a = ((const T *)from)[i], b = ((const T *)into)[i];                                  \
            ((T *)into)[i] = (T)(result);                                                          \
        }                                                                                          \
    }

OPERATOR(least_f64, double, pl_minimum_double(a, b))
OPERATOR(least_f32, float, pl_minimum_float(a, b))
OPERATOR(greatest_f64, double, pl_maximum_double(a, b))
OPERATOR(greatest_f32, float, pl_maximum_float(a, b))
OPERATOR(add_u8, uint8_t, a + b)

static MPI_User_function *const own_operators[PL_DTYPE_COUNT][PL_OR + 1] = {
    [PARLAB_F64] = {[PL_LEAST] = least_f64, [PL_GREATEST] = greatest_f64},
    [PARLAB_F32] = {[PL_LEAST] = least_f32, [PL_GREATEST] = greatest_f32},
    [PARLAB_U8] = {[PL_ADD] = add_u8},
};

/* Which of two NaNs an operation keeps depends on their order, and `print` shows the sign. The
 * tuned sum is the quickest way to learn that there is none. */
static void unify_nans(const parlab_array *array) {
    pl_range all = {0, array->length};
    if (all.end > 1 && !isnan(PL_FOR_CHOSEN_ISA(pl_reduce_tuned)(PL_SUM, array, array, all).real))
        return;
    double *doubles = array->data;
    float *floats = array->data;
    for (int64_t i = 0; i < array->length; i++) {
        if (array->dtype == PARLAB_F64 && isnan(doubles[i]))
            doubles[i] = NAN;
        else if (array->dtype == PARLAB_F32 && isnan(floats[i]))
            floats[i] = NAN;
    }
}

static void combine_piece(const pl_group *group, pl_combining how, const void *own, void *result,
                          int count, MPI_Datatype type, MPI_Op operation) {
    const void *from = own == result ? MPI_IN_PLACE : own;
    if (how.reach == PL_TO_ROOT)
        MPI_Reduce(from, result, count, type, operation, how.root, group->internal);
    else if (how.reach == PL_TO_ALL)
        MPI_Allreduce(from, result, count, type, operation, group->internal);
    else if (how.reach == PL_PREFIX)
        MPI_Scan(from, result, count, type, operation, group->internal);
    else
        MPI_Exscan(from, result, count, type, operation, group->internal);
}

void pl_combine(const pl_group *group, pl_combining how, const parlab_array *own, void *result) {
    const MPI_Datatype types[] = {MPI_DOUBLE, MPI_FLOAT, MPI_INT64_T, MPI_INT32_T, MPI_UINT8_T};
    const MPI_Op operators[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_BAND, MPI_BOR};
    double start = pl_uncharged_clock();
    MPI_Op operation = operators[how.operation];
    MPI_User_function *own_operator = own_operators[own->dtype][how.operation];
    if (own_operator != NULL)
        MPI_Op_create(own_operator, true, &operation);
    int64_t size = (int64_t)pl_dtype_size(own->dtype), bytes = own->length * size;
    for (int64_t done = 0; done < bytes; done += PIECE_BYTES)
        combine_piece(group, how, (const char *)own->data + done,
                      result != NULL ? (char *)result + done : NULL,
                      (int)(pl_min(PIECE_BYTES, bytes - done) / size), types[own->dtype],
                      operation);
    if (own_operator != NULL)
        MPI_Op_free(&operation);
    parlab_array combined = *own;
    combined.data = result;
    if (result != NULL && pl_dtype_is_float(own->dtype))
        unify_nans(&combined);
    pl_charge(PL_COMMUNICATING, start);
}

pl_scalar pl_combine_scalar(const pl_group *group, pl_combining how, bool is_float, pl_scalar own) {
    pl_scalar result = {0};
    parlab_array one = pl_vector_layout(is_float ? PARLAB_F64 : PARLAB_I64, 1);
    one.data = &own;
    pl_combine(group, how, &one, &result);
    return how.reach == PL_EXCLUSIVE_PREFIX && group->rank == 0 ? (pl_scalar){0} : result;
}
