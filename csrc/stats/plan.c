#include "stats/plan.h"

#include <math.h>

#include "base/common.h"
#include "base/search.h"

typedef struct {
    const pl_forecast *forecast;
    const pl_reference *reference;
    pl_goals goals;
    bool cautious;
} question;

/* The objectives are logarithms. One that misses its goal scores above MISSED, the less the nearer
 * it comes, so that the search is led towards the goal. */
static const double MISSED = 1e4;

/* Of two equally good counts the smaller wins, whichever way rounding leans. */
static double with_tie_break(double value, double p) {
    return log(value) + 1e-6 * log(p);
}

static double slowness(const void *context, double p) {
    const question *q = context;
    return with_tie_break(pl_predict(q->forecast, p).time, p);
}

static double slow_end(const void *context, double p) {
    const question *q = context;
    return with_tie_break(pl_predict(q->forecast, p).high, p);
}

static double smallness_if_efficient(const void *context, double p) {
    const question *q = context;
    double time = pl_predict(q->forecast, p).time;
    double shortfall =
        log(q->goals.efficiency / pl_point_metrics(q->reference, p, time).efficiency);
    return shortfall > 1e-9 ? MISSED + shortfall : -log(p);
}

static double cost_if_in_time(const void *context, double p) {
    const question *q = context;
    pl_prediction prediction = pl_predict(q->forecast, p);
    double lateness = log((q->cautious ? prediction.high : prediction.time) / q->goals.deadline);
    return lateness > 1e-9 ? MISSED + lateness : with_tie_break(p * prediction.time, p);
}

/* The measured counts are tried too: the curve has its corners there. */
static double best_p(pl_objective objective, const question *q, double first) {
    const pl_timings *timings = q->forecast->timings;
    double best = pl_least_whole(objective, q, fmin(first, q->goals.max_p), q->goals.max_p, 1024);
    double least = objective(q, best);
    for (size_t i = 0; i < timings->count && timings->p[i] <= q->goals.max_p; i++) {
        double value = objective(q, timings->p[i]);
        if (value < least) {
            best = timings->p[i];
            least = value;
        }
    }
    return least < MISSED ? best : NAN;
}

typedef struct {
    const pl_forecast *forecast;
    double time;
} time_limit;

static bool is_within(const void *context, double p) {
    const time_limit *limit = context;
    return pl_predict(limit->forecast, p).time <= limit->time;
}

/* A count is clearly beaten if it is slower than another at the slow end of that one's interval.
 * This is the least that is not, among the measured ones if there is one. */
static double least_unbeaten(const question *q, double first) {
    const pl_timings *timings = q->forecast->timings;
    double surest = best_p(slow_end, q, first), bar = pl_predict(q->forecast, surest).high;
    for (size_t i = 0; i < timings->count && timings->p[i] <= q->goals.max_p; i++)
        if (timings->time[i] <= bar)
            return timings->p[i];
    return pl_bisect(is_within, &(time_limit){q->forecast, bar}, surest, fmin(first, surest), true);
}

static double uncertainty(const pl_forecast *forecast, double p) {
    pl_prediction prediction = pl_predict(forecast, p);
    return prediction.high / prediction.low;
}

/* The least certain of the chosen counts and the one that promises the least time, going out by one
 * doubling at a time. If they are all as good as measured, the widest gap of more than a doubling,
 * or else the next doubling. */
static double next_to_measure(const pl_forecast *forecast, const pl_choices *choices,
                              double promising) {
    const pl_timings *timings = forecast->timings;
    double furthest = 2 * timings->p[timings->count - 1];
    double chosen[] = {promising, choices->efficient, choices->cheapest};
    double next = NAN, most = 1.2;
    for (size_t i = 0; i < PL_COUNT(chosen); i++) {
        double p = fmin(chosen[i], furthest);
        bool measured = false;
        for (size_t j = 0; j < timings->count; j++)
            measured = measured || timings->p[j] == p;
        if (!isnan(chosen[i]) && !measured && uncertainty(forecast, p) > most) {
            next = p;
            most = uncertainty(forecast, p);
        }
    }
    if (!isnan(next))
        return next;
    next = furthest;
    double widest = 2;
    for (size_t i = 1; i < timings->count; i++) {
        if (timings->p[i] > widest * timings->p[i - 1]) {
            widest = timings->p[i] / timings->p[i - 1];
            next = round(sqrt(timings->p[i] * timings->p[i - 1]));
        }
    }
    return next;
}

pl_choices pl_choose_processors(const pl_forecast *forecast, const pl_reference *reference,
                                pl_goals goals) {
    question q = {forecast, reference, goals, false};
    /* A program that was not run on fewer processors may not fit their memory. */
    double first = forecast->timings->p[0];
    pl_choices choices = {least_unbeaten(&q, first), best_p(smallness_if_efficient, &q, first), NAN,
                          NAN, NAN};
    if (!isnan(goals.deadline)) {
        choices.cheapest = best_p(cost_if_in_time, &q, first);
        q.cautious = true;
        choices.safe = best_p(cost_if_in_time, &q, first);
    }
    choices.next = next_to_measure(forecast, &choices, best_p(slowness, &q, first));
    return choices;
}
