#include "stats/disturbance.h"

#include <math.h>
#include <stdbool.h>

/* Three standard deviations of the rounding in one processor's counters. */
static const double ROUNDING = 0.012;

/* A thread takes up to this long to start on an idle processor. */
static const double WAKING = 1e-4;

static const double NOTABLE_SHARE = 0.1;

static double beyond_rounding(const pl_usage *usage, double seconds) {
    return fmax(0, seconds - ROUNDING * sqrt(usage->processors));
}

/* Busy time is sampled at the clock's ticks, and idle time is exact but takes interrupts for work.
 * The smaller figure is the safer. */
double pl_others_load(const pl_usage *usage) {
    double not_idle = usage->processors * usage->time - usage->idle - usage->stolen;
    return beyond_rounding(usage, fmin(usage->busy, not_idle) - usage->own) / usage->time;
}

/* Threads and processes that ended before they were seen are taken to have waited like the rest of
 * the machine. Without Linux's figure for that, they waited if no processor was idle. */
static double estimate_waiting(const pl_run_waits *run, const pl_usage *usage) {
    bool is_saturated = usage->idle < NOTABLE_SHARE * usage->time;
    double pressure = isnan(usage->pressure) ? is_saturated : usage->pressure / usage->time;
    return run->waited + fmax(0, run->cpu - run->ran) * pressure;
}

/* One slow worker can hold up all the others, so the limit grows far more slowly than p. */
static double tolerated_processors(double p) {
    return fmin(3 * NOTABLE_SHARE, NOTABLE_SHARE * sqrt(fmax(1, p / 2)));
}

pl_disturbance pl_judge_disturbance(const pl_run_waits *run, const pl_usage *usage, double others) {
    double stolen = beyond_rounding(usage, usage->stolen);
    pl_disturbance found = {
        .waited = estimate_waiting(run, usage),
        .others = others * run->time,
        .stolen = stolen > 0 ? run->cpu * stolen / fmax(stolen, fmax(usage->busy, usage->own)) : 0,
    };
    double wanted = fmax(run->p, (run->cpu + found.waited) / run->elapsed);
    bool is_crowded = wanted + others > usage->processors;
    /* Where there is room for all, many short waits are only the cost of waking up. */
    double waking = WAKING * (is_crowded ? fmin(run->turns, 10) : run->turns);
    double lost = fmin(found.waited - waking, found.others);
    if (found.stolen > NOTABLE_SHARE * fmax(run->elapsed, run->cpu))
        found.by = PL_HYPERVISOR;
    else if (lost > tolerated_processors(run->p) * run->time)
        found.by = PL_OTHER_PROCESSES;
    return found;
}
