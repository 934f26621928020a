/* Prefix sums, products, minima and maxima: n operations. Sums and products of integers are i64,
 * and wrap around as Lua's do. Any other result has the input's type. */
#ifndef PL_KERNELS_SCAN_H
#define PL_KERNELS_SCAN_H

#include "kernels/reduce/reduce.h"

static inline bool pl_is_exclusive(const pl_job *job) {
    return job->options[0].integer;
}

static inline pl_reduction pl_scan_operation(const pl_job *job) {
    return (pl_reduction)job->options[1].integer;
}

/* Writes the scan of one range, going on from `before`. The range starts on a cache line. */
typedef void pl_range_scanner(const pl_job *job, pl_range range, pl_scalar before);

PL_DECLARE_FOR_EACH_ISA(pl_range_scanner, pl_scan_tuned);
pl_range_scanner pl_scan_plainly; /* for any range */

/* The total of `before` and a range of the input. */
typedef pl_scalar pl_range_adder(const pl_job *job, pl_range range, pl_scalar before);

PL_DECLARE_FOR_EACH_ISA(pl_range_adder, pl_count_nonzero);

/* Single-pass work on blocks that each need the total of those before them. A worker takes the next
 * block, adds it up, learns the total before it, and finishes the block while it is still in cache.
 * So the input crosses the memory bus once. */
typedef struct {
    pl_range_adder *add_up;
    pl_range_scanner *finish;
    pl_reduction operation;
    parlab_dtype dtype; /* that it works on */
} pl_chain;

/* Leaves the grand total in job->result. */
pl_status pl_run_chain(pl_job *job, const pl_chain *chain, pl_error *error);

/* The same in three phases, and two trips through memory: the totals of p blocks, their scan on one
 * thread, and the blocks again, unless `finish` is NULL. */
pl_status pl_run_three_phases(pl_job *job, const pl_chain *chain, pl_error *error);

/* Leaves the total of the whole input in job->result, and writes nothing. */
pl_job_runner pl_find_scan_total;

#endif
