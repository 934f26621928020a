#include "kernels/timing.h"

#include <string.h>

#include "base/clock.h"

void pl_spoil_result(const pl_job *job) {
    if (job->out != NULL && job->out->data != NULL && job->binding == NULL)
        memset(job->out->data, 0xFF, pl_array_bytes(job->out));
}

pl_status pl_time_job(pl_job *job, pl_job_runner *run, int64_t repeats, pl_seconds *seconds,
                      pl_error *error) {
    bool refills = job->kernel->in_place && job->out->data != NULL;
    int64_t batch = refills ? 1 : repeats;
    pl_status status = PL_OK;
    for (int64_t done = 0; done < repeats && status == PL_OK; done += batch) {
        if (refills)
            pl_array_fill_random(job->out, PL_STUDY_SEED);
        double cpu_start = pl_cpu_clock(), start = pl_clock();
        for (int64_t i = 0; i < batch && status == PL_OK; i++)
            status = run(job, error);
        seconds->wall += pl_clock() - start;
        seconds->cpu += pl_cpu_clock() - cpu_start;
    }
    return status;
}
