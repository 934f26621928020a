/* Timing a job for a study, on any back end. */
#ifndef PL_KERNELS_TIMING_H
#define PL_KERNELS_TIMING_H

#include "kernels/kernel.h"

typedef struct {
    double wall, cpu;
} pl_seconds;

/* Touches the pages of the job's result, and keeps an earlier result from passing for the next.
 * A compiled kernel may read what it writes, so its arrays are left alone. */
void pl_spoil_result(const pl_job *job);

/* Adds up the seconds of so many runs. A kernel that changes its input gets a new one for each run,
 * between the timings. */
pl_status pl_time_job(pl_job *job, pl_job_runner *run, int64_t repeats, pl_seconds *seconds,
                      pl_error *error);

#endif
