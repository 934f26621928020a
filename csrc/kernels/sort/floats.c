/* Floats that were sorted as integers lie so: the negative numbers from -0 down to -inf, the NaNs
 * with a sign bit, the numbers from +0 up, and the other NaNs. Reversals put that right, and touch
 * nothing where no float has a sign bit. */
#include <float.h>

#include "kernels/sort/sort.h"

enum { LONGEST_UNWATCHED = 1 << 19 };

typedef struct {
    const pl_sorting *sorting;
    pl_range keys;
} reversal;

static void reverse_pairs(void *context, int worker, pl_range pairs) {
    (void)worker;
    const reversal *self = context;
    self->sorting->routines->swap(self->sorting->keys.data, self->keys.first + pairs.first,
                                  self->keys.end - 1 - pairs.first, pairs.end - pairs.first);
}

static pl_status reverse(const pl_sorting *sorting, pl_range keys, pl_error *error) {
    int64_t pairs = (keys.end - keys.first) / 2;
    if (pairs == 0)
        return PL_OK;
    return pl_team_for(sorting->job->team, pairs, LONGEST_UNWATCHED, reverse_pairs,
                       &(reversal){sorting, keys}, error);
}

pl_status pl_order_floats(const pl_sorting *sorting, pl_error *error) {
    const parlab_array *keys = &sorting->keys;
    int fraction_bits = (keys->dtype == PARLAB_I64 ? DBL_MANT_DIG : FLT_MANT_DIG) - 1;
    int64_t minus_infinity = -(INT64_C(1) << fraction_bits);
    pl_range all = {0, keys->length};
    int64_t first_nan = pl_first_not_below(keys, all, minus_infinity + 1);
    int64_t nans = pl_first_not_below(keys, all, 0) - first_nan;

    pl_status status = reverse(sorting, (pl_range){0, first_nan}, error);
    if (status != PL_OK || nans == 0)
        return status;
    status = reverse(sorting, (pl_range){first_nan, all.end}, error);
    if (status != PL_OK)
        return status;
    return reverse(sorting, (pl_range){first_nan, all.end - nans}, error);
}
