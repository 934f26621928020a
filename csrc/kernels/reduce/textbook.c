/* Each step waits for the one before it, which is what holds these loops back. */
#include "kernels/reduce/reduce.h"

#define REDUCER(dtype, T, TOTAL, field)                                                            \
    static pl_scalar reduce_##dtype(pl_reduction operation, const T *a, const T *b,                \
                                    pl_range range) {                                              \
        TOTAL total = 0;                                                                           \
        T best = a[range.first];                                                                   \
        if (operation == PL_SUM)                                                                   \
            for (int64_t i = range.first; i < range.end; i++)                                      \
                total += (TOTAL)a[i];                                                              \
        else if (operation == PL_DOT)                                                              \
            for (int64_t i = range.first; i < range.end; i++)                                      \
                total += (TOTAL)a[i] * (TOTAL)b[i];                                                \
        else                                                                                       \
            for (int64_t i = range.first; i < range.end; i++)                                      \
                best =                                                                             \
                    operation == PL_MIN ? pl_minimum_##T(best, a[i]) : pl_maximum_##T(best, a[i]); \
        return (pl_scalar){.field =                                                                \
                               operation == PL_SUM || operation == PL_DOT ? total : (TOTAL)best};  \
    }
PL_FOR_EACH_DTYPE(REDUCER)

pl_scalar pl_reduce_textbook(pl_reduction operation, const parlab_array *a, const parlab_array *b,
                             pl_range range) {
#define CASE(dtype, T, TOTAL, field)                                                               \
    case dtype:                                                                                    \
        return reduce_##dtype(operation, a->data, b->data, range);
    switch (a->dtype) { PL_FOR_EACH_DTYPE(CASE) }
    return (pl_scalar){0};
}
