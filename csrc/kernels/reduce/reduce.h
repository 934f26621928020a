/* Reductions: sum, dot, min and max, in O(n). Floats add up in f64, and integers in i64, which
 * wraps around as Lua's do. A NaN anywhere gives NaN, and -0 is less than +0. */
#ifndef PL_KERNELS_REDUCE_H
#define PL_KERNELS_REDUCE_H

#include <math.h>

#include "base/extremes.h"
#include "base/isa.h"
#include "kernels/kernel.h"

typedef enum { PL_SUM, PL_PRODUCT, PL_MIN, PL_MAX, PL_DOT } pl_reduction;

/* One total from two. It is inline so that a constant operation leaves no test in a loop. */
static inline pl_scalar pl_join_totals(pl_reduction operation, bool is_float, pl_scalar a,
                                       pl_scalar b) {
    switch (operation) {
    case PL_PRODUCT:
        return is_float ? (pl_scalar){.real = a.real * b.real}
                        : (pl_scalar){.bits = a.bits * b.bits};
    case PL_MIN: /* mostly the total stays, and a predicted branch is quicker than the full rule */
        if (is_float && __builtin_expect(a.real < b.real, true))
            return a;
        return is_float ? (pl_scalar){.real = pl_minimum_double(a.real, b.real)}
                        : (pl_scalar){.integer = pl_min(a.integer, b.integer)};
    case PL_MAX:
        if (is_float && __builtin_expect(a.real > b.real, true))
            return a;
        return is_float ? (pl_scalar){.real = pl_maximum_double(a.real, b.real)}
                        : (pl_scalar){.integer = pl_max(a.integer, b.integer)};
    default:
        return pl_add_scalars(is_float, a, b);
    }
}

/* The total of no elements of this type. */
pl_scalar pl_identity_of(pl_reduction operation, parlab_dtype dtype);

/* The sign of a NaN depends on the order of the operations, and `print` shows it. */
static inline pl_scalar pl_unify_nan(parlab_dtype dtype, pl_scalar total) {
    return pl_dtype_is_float(dtype) && isnan(total.real) ? (pl_scalar){.real = NAN} : total;
}

/* Reduces a range that is not empty, on one thread. `b` is only for PL_DOT, and PL_PRODUCT is only
 * for scans. */
typedef pl_scalar pl_range_reducer(pl_reduction operation, const parlab_array *a,
                                   const parlab_array *b, pl_range range);

PL_DECLARE_FOR_EACH_ISA(pl_range_reducer, pl_reduce_tuned);
pl_range_reducer pl_reduce_textbook;

#endif
