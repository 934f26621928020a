/* By bisection. An optimal schedule is never worse for more workers, but a search often is, so any
 * count that does better than all the workers sets the goal from then on. */
#include <math.h>

#include "base/search.h"
#include "dag/bounds.h"
#include "dag/schedulers.h"

/* HEFT and CPOP try each task on each worker. Beyond so many, that is too slow to repeat. */
static const double MOST_PLACEMENTS = 3e7;

typedef struct {
    pl_problem problem;
    pl_schedule schedule;
    double goal;
    pl_status status;
    int32_t ruled_out; /* the most workers that are proved too few */
} trial;

static bool suffices(const void *context, double p) {
    trial *self = *(trial *const *)context;
    self->problem.p = (int32_t)p;
    pl_bounds bounds;
    if (self->status != PL_OK || (self->status = pl_find_bounds(&self->problem, &bounds)) != PL_OK)
        return false;
    pl_verdict verdict = {.lower = bounds.lower};
    int algorithm = p * self->problem.graph->tasks > MOST_PLACEMENTS ? PL_CRITICAL_PATH : PL_BEST;
    if (pl_reaches(verdict.lower, self->goal))
        self->status = pl_schedule_graph(&self->problem, algorithm, &self->schedule, &verdict);
    if (!pl_reaches(verdict.lower, self->goal)) {
        self->ruled_out = (int32_t)pl_max(self->ruled_out, self->problem.p);
        return false;
    }
    if (!pl_reaches(self->schedule.makespan, self->goal))
        return false;
    self->goal = pl_smaller(self->goal, self->schedule.makespan);
    return true;
}

/* Tries the powers of two below `enough`, from the top, until the bound rules one out. */
static int32_t halve(trial *self, int32_t enough) {
    for (int32_t p = 1 << ilogb(enough); p > self->ruled_out; p /= 2)
        if (p < enough && suffices(&self, p))
            enough = p;
    return enough;
}

pl_status pl_find_saturation(const pl_problem *problem, pl_saturation *saturation) {
    PL_ARENA(arena);
    trial self = {*problem, .schedule = pl_take_schedule(&arena, problem->graph)}, *shared = &self;
    pl_verdict verdict = {0};
    self.status =
        arena.failed ? PL_NO_MEMORY : pl_schedule_graph(problem, PL_BEST, &self.schedule, &verdict);
    if (self.status != PL_OK)
        return self.status;
    self.goal = self.schedule.makespan;
    int32_t used = 1;
    for (int32_t i = 0; i < pl_total_cores(problem->graph); i++)
        used = (int32_t)pl_max(used, self.schedule.worker[i] + 1);
    self.ruled_out = pl_most_cores(problem->graph) - 1;
    self.problem.effort /= log2(2.0 * used);
    int32_t enough = verdict.optimal ? used : halve(&self, used);
    saturation->p = (int32_t)pl_bisect(suffices, &shared, enough, self.ruled_out, true);
    saturation->makespan = self.goal;
    saturation->optimal = pl_reaches(self.goal, verdict.lower);
    saturation->proved = saturation->optimal && self.ruled_out == saturation->p - 1;
    return self.status;
}
