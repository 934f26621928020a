/* Prefix sums: n additions. The result has the input's type, and integers wrap around. */
#ifndef PL_KERNELS_SCAN_H
#define PL_KERNELS_SCAN_H

#include "base/isa.h"
#include "kernels/kernel.h"

static inline bool pl_is_exclusive(const pl_job *job) {
    return job->options[0].integer;
}

/* Writes the scan of one range, with `before` added to it. The range starts on a cache line. */
typedef void pl_range_scanner(const pl_job *job, pl_range range, pl_scalar before);

PL_DECLARE_FOR_EACH_ISA(pl_range_scanner, pl_scan_tuned);
pl_range_scanner pl_scan_plainly; /* for any range */

/* Single-pass work on blocks that each need the total of those before them. A worker takes the next
 * block, adds it up, hands the running total on, and finishes the block while it is still in cache.
 * So the input crosses the memory bus once. */
typedef struct {
    pl_scalar (*add_up)(const pl_job *job, pl_range range);
    void (*finish)(const pl_job *job, pl_range range, pl_scalar before);
    bool is_float; /* the totals */
} pl_chain;

/* Leaves the grand total in job->result. */
pl_status pl_run_chain(pl_job *job, const pl_chain *chain, pl_error *error);

/* The same in three phases, and two trips through memory: the totals of p blocks, their scan on one
 * thread, and the blocks again. */
pl_status pl_run_three_phases(pl_job *job, const pl_chain *chain, pl_error *error);

#endif
