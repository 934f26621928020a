#include "kernels/pi/pi.h"

#include <math.h>
#include <stdatomic.h>

enum { TUNED, TEXTBOOK };

typedef struct {
    pl_hit_counter *count;
    uint64_t stream;
    _Atomic int64_t hits;
} sampling;

static void throw_points(void *context, int worker, pl_range points) {
    (void)worker;
    sampling *self = context;
    self->hits += self->count(self->stream, points);
}

static pl_status run_pi(pl_job *job, pl_error *error) {
    sampling self = {job->mode == TUNED ? PL_FOR_CHOSEN_ISA(pl_count_hits) : pl_count_hits_plainly,
                     pl_random_stream((uint64_t)job->options[PL_PI_SEED].integer), 0};
    pl_status status = pl_team_for(job->team, job->size, 1 << 20, throw_points, &self, error);
    job->result.real = 4 * (double)self.hits / (double)job->size;
    return status;
}

static pl_status plan_pi(const pl_job *job, pl_plan *plan, pl_error *error) {
    *plan = (pl_plan){{.dtype = PARLAB_F64}, .unseen_seconds = 2e-10 * (double)job->size};
    return job->size > 0 ? PL_OK : pl_fail(error, PL_INVALID, "n must be at least 1, got 0");
}

static pl_status verify_pi(const pl_job *job, pl_error *error) {
    double deviation = sqrt(M_PI * (4 - M_PI) / (double)job->size);
    return pl_verdict_on_result(fabs(job->result.real - M_PI) <= 6 * deviation, error);
}

const pl_kernel pl_pi_kernel = {
    .name = "pi",
    .options = {[PL_PI_SEED] = {"seed", PL_OPTION_INTEGER, .help = "the seed of pi's random points",
                                .least = INT64_MIN, .most = INT64_MAX}},
    .traits = PL_HAS_LOOP,
    .variants = {{"tuned", run_pi, TUNED}, {"textbook", run_pi, TEXTBOOK}},
    .plan = plan_pi,
    .verify = verify_pi,
    .work_exponent = 1,
    .default_n = 1 << 26,
};
