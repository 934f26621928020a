/* A workload with planted faults, to see what each does to a study.
 *
 * It burns `size` microseconds of processor time in `steps` rounds. In each round the fraction
 * `serial` runs before the parallel region. Of the rest, the first worker takes the fraction
 * `imbalance` for itself, and all share the remainder. Each worker holds one common lock for the
 * fraction `lock` of its work. The result is the seconds that were burnt. */
#include <pthread.h>

#include "base/clock.h"
#include "kernels/kernel.h"

enum { STEPS, SERIAL, IMBALANCE, LOCK }; /* its options */

typedef struct {
    const pl_job *job;
    double parallel_seconds; /* of one round */
    pthread_mutex_t lock;
    double burnt; /* under the lock */
} workload;

/* By the thread's own clock, so that it is the same work however the threads are scheduled. */
static double burn(double seconds, const pl_stop *stop) {
    if (seconds <= 0)
        return 0;
    double start = pl_read_clock(CLOCK_THREAD_CPUTIME_ID), burnt = 0;
    while (burnt < seconds && !pl_stop_requested(stop))
        burnt = pl_read_clock(CLOCK_THREAD_CPUTIME_ID) - start;
    return burnt;
}

static void work(void *context, pl_worker *worker) {
    workload *self = context;
    const pl_job *job = self->job;
    double imbalance = job->options[IMBALANCE].real, locked = job->options[LOCK].real;
    double share = (1 - imbalance) / job->team->p + (worker->index == 0 ? imbalance : 0);
    int turns = locked > 0 ? 8 : 1;
    double seconds = share * self->parallel_seconds / turns;
    for (int turn = 0; seconds > 0 && turn < turns; turn++) {
        double burnt = burn((1 - locked) * seconds, &job->team->stop);
        double asked = pl_clock();
        pthread_mutex_lock(&self->lock);
        worker->waited += pl_clock() - asked;
        self->burnt += burnt + burn(locked * seconds, &job->team->stop);
        pthread_mutex_unlock(&self->lock);
    }
}

static pl_status run_synthetic(pl_job *job, pl_error *error) {
    int64_t steps = job->options[STEPS].integer;
    double serial = job->options[SERIAL].real;
    double round_seconds = 1e-6 * (double)job->size / (double)steps;
    workload self = {job, (1 - serial) * round_seconds, PTHREAD_MUTEX_INITIALIZER, 0};
    pl_status status = PL_OK;
    for (int64_t step = 0; status == PL_OK && step < steps; step++) {
        if (serial > 0)
            self.burnt += burn(serial * round_seconds, &job->team->stop);
        status = pl_team_run(job->team, work, &self, error);
    }
    pthread_mutex_destroy(&self.lock);
    job->result.real = self.burnt;
    return status;
}

static pl_status plan_synthetic(const pl_job *job, pl_plan *plan, pl_error *error) {
    *plan = (pl_plan){{.dtype = PARLAB_F64}, .unseen_seconds = 1e-6 * (double)job->size};
    (void)error;
    return PL_OK;
}

static pl_status verify_synthetic(const pl_job *job, pl_error *error) {
    bool all_done = job->result.real >= 0.999e-6 * (double)job->size;
    return all_done ? PL_OK : pl_fail(error, PL_SYSTEM, "some of the work was not done");
}

const pl_kernel pl_synthetic_kernel = {
    .name = "synthetic",
    .options = {[STEPS] = {"steps", PL_OPTION_COUNT, .help = "the parallel regions of synthetic",
                           .least = 1, .fallback = {1}},
                [SERIAL] = {"serial", PL_OPTION_FRACTION,
                            .help = "the serial fraction to plant in synthetic"},
                [IMBALANCE] = {"imbalance", PL_OPTION_FRACTION,
                               .help = "the extra share of synthetic's first worker"},
                [LOCK] = {"lock", PL_OPTION_FRACTION,
                          .help = "the share of synthetic's work that holds a lock"}},
    .variants = {{"textbook", run_synthetic, 0}},
    .plan = plan_synthetic,
    .verify = verify_synthetic,
    .work_exponent = 1,
    .default_n = 20000,
};
