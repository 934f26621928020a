#include "laws/scenario.h"

#include <math.h>

#include "base/search.h"
#include "laws/speedup.h"

static const double LARGEST_P = 0x1p40, LARGEST_N = 0x1p256;

/* A textbook answer lies exactly on its boundary, which rounding must not move. */
static const double ROUNDING = 1e-12;

static double term(const pl_scenario *scenario, pl_term which, double n, double p) {
    return scenario->evaluate(scenario->context, which, n, p);
}

static double parallel_work(const pl_scenario *scenario, double n) {
    return term(scenario, PL_TERM_SERIAL, n, 1) + term(scenario, PL_TERM_PARALLEL, n, 1);
}

static double sequential_time(const pl_scenario *scenario, double n) {
    return scenario->has_sequential ? term(scenario, PL_TERM_SEQUENTIAL, n, 1)
                                    : parallel_work(scenario, n);
}

/* What the parallel algorithm does beyond the sequential one. */
static double extra_work(const pl_scenario *scenario, double n) {
    if (!scenario->has_sequential)
        return 0;
    double sequential = sequential_time(scenario, n);
    double extra = parallel_work(scenario, n) - sequential;
    return isfinite(extra) && fabs(extra) <= ROUNDING * sequential ? 0 : extra;
}

static double imbalance(const pl_scenario *scenario, double n, double p) {
    return fmin(term(scenario, PL_TERM_IMBALANCE, n, p), p - 1);
}

/* An imbalance such as ceil(n / p) / (n / p) - 1 gives many p the same share. Its last bits are
 * dropped, or their noise would choose the best of those. */
static double largest_share(const pl_scenario *scenario, double n, double p) {
    enum { KEPT_BITS = 48 };
    double mean = term(scenario, PL_TERM_PARALLEL, n, p) / p, excess = imbalance(scenario, n, p);
    if (excess == 0)
        return mean;
    int exponent = 0;
    double fraction = frexp(mean * (1 + excess), &exponent);
    return ldexp(round(ldexp(fraction, KEPT_BITS)), exponent - KEPT_BITS);
}

double pl_scenario_time(const pl_scenario *scenario, double n, double p) {
    return term(scenario, PL_TERM_SERIAL, n, p) + largest_share(scenario, n, p) +
           term(scenario, PL_TERM_OVERHEAD, n, p);
}

double pl_scenario_speedup(const pl_scenario *scenario, double n, double p) {
    return pl_speedup(sequential_time(scenario, n), pl_scenario_time(scenario, n, p));
}

/* Term by term, since p T - T1 would lose a small overhead beside a large work. */
double pl_scenario_total_overhead(const pl_scenario *scenario, double n, double p) {
    double excess = imbalance(scenario, n, p);
    double waiting = excess > 0 ? excess * term(scenario, PL_TERM_PARALLEL, n, p) : 0;
    return (p - 1) * term(scenario, PL_TERM_SERIAL, n, p) + waiting +
           p * term(scenario, PL_TERM_OVERHEAD, n, p) + extra_work(scenario, n);
}

typedef struct {
    const pl_scenario *scenario;
    double n, p, efficiency, memory;
} question;

/* Without the serial term, which is the same for every p and would only round the rest away. */
static double varying_time(const void *context, double p) {
    const question *q = context;
    return largest_share(q->scenario, q->n, p) + term(q->scenario, PL_TERM_OVERHEAD, q->n, p);
}

double pl_scenario_best_p(const pl_scenario *scenario, double n) {
    question q = {scenario, .n = n};
    double best = pl_least_whole(varying_time, &q, 1, LARGEST_P, 1024);
    return best > LARGEST_P / 2 ? INFINITY : best;
}

static bool is_efficient(const void *context, double n) {
    const question *q = context;
    double work = sequential_time(q->scenario, n);
    double lost = pl_scenario_total_overhead(q->scenario, n, q->p);
    return work > 0 && isfinite(lost) &&
           q->efficiency * lost <= (1 + ROUNDING) * (1 - q->efficiency) * work;
}

static double snap_to_whole(double x) {
    return fabs(x - round(x)) <= 1e-9 * x ? round(x) : x;
}

/* The first power of two from 2 that falls short of the efficiency; 2 if none does before the
 * formulas overflow. */
static double first_inefficient(const question *q) {
    for (int exponent = 1; ldexp(1, exponent) <= LARGEST_N; exponent++) {
        double n = ldexp(1, exponent);
        if (!isfinite(parallel_work(q->scenario, n) + sequential_time(q->scenario, n)))
            break;
        if (!is_efficient(q, n))
            return n;
    }
    return 2;
}

double pl_scenario_isoefficiency(const pl_scenario *scenario, double p, double efficiency) {
    question q = {scenario, .p = p, .efficiency = efficiency};
    /* n = 1 alone proves nothing: an overhead with a factor log n vanishes there. Nor do
     * a few more sizes, if the parallel algorithm does that factor more work. */
    double n = scenario->has_sequential ? first_inefficient(&q) : 2;
    while (!is_efficient(&q, n)) {
        n *= 2;
        if (n > LARGEST_N)
            return INFINITY;
    }
    if (n == 2 && is_efficient(&q, 1))
        return 1;
    return snap_to_whole(pl_bisect(is_efficient, &q, n, n / 2, false));
}

double pl_scenario_scalability(const pl_scenario *scenario, double p, double efficiency) {
    double n = pl_scenario_isoefficiency(scenario, p, efficiency);
    return isinf(n) ? INFINITY : term(scenario, PL_TERM_MEMORY, n, p) / p;
}

static bool fits(const void *context, double p) {
    const question *q = context;
    return pl_scenario_scalability(q->scenario, p, q->efficiency) <= (1 + 1e-9) * q->memory;
}

double pl_scenario_max_p(const pl_scenario *scenario, double memory, double efficiency) {
    question q = {scenario, .efficiency = efficiency, .memory = memory};
    if (fits(&q, LARGEST_P))
        return INFINITY;
    /* From above, because a fixed amount of memory may be too much for the fewest processors. */
    double p = LARGEST_P / 2;
    while (p >= 1 && !fits(&q, p))
        p /= 2;
    return p < 1 ? 0 : pl_bisect(fits, &q, p, 2 * p, true);
}

/* T0 / T1. It is not added to 1, so that a small constant in the overhead cannot round it away. */
static double excess_cost(const pl_scenario *scenario, double n) {
    double p = fmax(1, term(scenario, PL_TERM_PROCESSORS, n, 1)),
           work = sequential_time(scenario, n);
    return work > 0 && isfinite(work) ? pl_scenario_total_overhead(scenario, n, p) / work : NAN;
}

bool pl_scenario_cost_optimal(const pl_scenario *scenario, double *excess) {
    double first = excess_cost(scenario, 0x1p32), second = excess_cost(scenario, 0x1p64);
    *excess = excess_cost(scenario, 0x1p128);
    /* Even log log n rises by equal steps here, so steps that shrink mean a bound. */
    return *excess <= second + 1e-6 * fabs(second) || *excess - second < 0.75 * (second - first);
}
