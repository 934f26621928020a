/* By bisection. An optimal schedule is never worse for more workers, but a search often is, so any
 * count that does better than all the workers sets the goal from then on. */
#include <math.h>

#include "base/search.h"
#include "dag/bounds.h"
#include "dag/schedulers.h"

typedef struct {
    pl_problem problem;
    pl_schedule schedule;
    double goal;
    pl_status status;
    int32_t enough;    /* the fewest workers that are known to reach the goal */
    int32_t ruled_out; /* the most workers that are proved too few */
} trial;

static bool suffices(const void *context, double p) {
    trial *self = *(trial *const *)context;
    self->problem.p = (int32_t)p;
    pl_bounds bounds;
    if (self->status != PL_OK || (self->status = pl_find_bounds(&self->problem, &bounds)) != PL_OK)
        return false;
    pl_verdict verdict = {.lower = bounds.lower};
    int algorithm =
        p * self->problem.graph->tasks > PL_MOST_PLACEMENTS ? PL_CRITICAL_PATH : PL_BEST;
    if (pl_reaches(verdict.lower, self->goal))
        self->status = pl_schedule_graph(&self->problem, algorithm, &self->schedule, &verdict);
    if (!pl_reaches(verdict.lower, self->goal)) {
        self->ruled_out = (int32_t)pl_max(self->ruled_out, self->problem.p);
        return false;
    }
    if (self->status != PL_OK || !pl_reaches(self->schedule.makespan, self->goal))
        return false;
    int32_t needed;
    self->status = pl_count_needed_workers(&self->problem, &self->schedule, &needed);
    if (needed < self->enough || !pl_reaches(self->goal, self->schedule.makespan))
        self->enough = needed;
    self->goal = pl_smaller(self->goal, self->schedule.makespan);
    return true;
}

/* Tries the powers of two below what is enough, from the top, until the bound rules one out. */
static void halve(trial *self) {
    for (int32_t p = 1 << ilogb(self->enough); p > self->ruled_out; p /= 2)
        if (p < self->enough)
            suffices(&self, p);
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
    self.status = pl_count_needed_workers(problem, &self.schedule, &self.enough);
    self.ruled_out = pl_most_cores(problem->graph) - 1;
    self.problem.effort /= log2(2.0 * self.enough);
    if (!verdict.optimal)
        halve(&self);
    pl_bisect(suffices, &shared, self.enough, self.ruled_out, true);
    saturation->p = self.enough;
    saturation->makespan = self.goal;
    saturation->optimal = pl_reaches(self.goal, verdict.lower);
    saturation->proved = saturation->optimal && self.ruled_out == saturation->p - 1;
    return self.status;
}
