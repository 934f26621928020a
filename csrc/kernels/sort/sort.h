/* Sorting in place, in O(n log n) for any input.
 *
 * Every variant sorts signed integers of 8 or 4 bytes. Floats are sorted as the integers with the
 * same bits, and then put in an order that has -0 before +0 and every NaN last. */
#ifndef PL_KERNELS_SORT_H
#define PL_KERNELS_SORT_H

#include "base/isa.h"
#include "kernels/kernel.h"

/* The work of one thread on keys of one width. */
typedef struct {
    /* To and from integers that are in the floats' order, for those who merge. */
    void (*from_floats)(void *keys, pl_range range);
    void (*to_floats)(void *keys, pl_range range);

    bool (*is_sorted)(const void *keys, pl_range range, bool as_floats);

    /* Moves the keys below `pivot` to the front, and returns where they end. */
    int64_t (*partition)(void *keys, pl_range range, int64_t pivot);

    /* After a stop, the keys are all there, but in any order. */
    void (*sort)(void *keys, pl_range range, const pl_stop *stop);

    /* Swaps the keys from `first` up with as many from `last` down. The two runs lie apart. */
    void (*swap)(void *keys, int64_t first, int64_t last, int64_t count);

    void (*fill)(const parlab_array *keys, pl_range range, int64_t key);
} pl_key_routines;

typedef const pl_key_routines *pl_key_routines_of(size_t key_bytes);
PL_DECLARE_FOR_EACH_ISA(pl_key_routines_of, pl_find_key_routines);

typedef struct {
    pl_job *job;
    parlab_array keys; /* the job's array, as i64 or i32 */
    const pl_key_routines *routines;
} pl_sorting;

/* Fills these places of `sample` with keys from all over a range that is not empty. */
void pl_draw_keys(const pl_sorting *sorting, pl_range range, int64_t *sample, pl_range places);

void pl_sort_sample(int64_t *sample, int64_t size);

/* In a range that is sorted. */
int64_t pl_first_not_below(const parlab_array *keys, pl_range range, int64_t pivot);

/* Turns the order of the keys into that of the floats with their bits. */
pl_status pl_order_floats(const pl_sorting *sorting, pl_error *error);

/* Sorts each of the `count` ranges between `bounds`, in parallel. */
pl_status pl_sort_parts(const pl_sorting *sorting, const int64_t *bounds, int64_t count,
                        pl_error *error);

/* Sorts the keys if they are many and have few values, and else leaves them as they are. */
pl_status pl_try_counting_sort(const pl_sorting *sorting, bool *is_sorted, pl_error *error);

pl_status pl_quicksort(pl_sorting *sorting, pl_error *error);
pl_status pl_bucket_sort(pl_sorting *sorting, pl_error *error);
pl_status pl_sample_sort(pl_sorting *sorting, pl_error *error);
pl_status pl_hypercube_sort(pl_sorting *sorting, pl_error *error);

#endif
