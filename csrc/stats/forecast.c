/* Beyond the last point, the forecast continues a damped slope: on real series that beats any
 * fitted model. A textbook law that fits every point closely takes over. The interval's sides, in
 * log time, are (constant + k sqrt(roughness)) d^0.6 at d doublings. */
#include "stats/forecast.h"

#include <math.h>

const char *const pl_doubt_names[PL_DOUBT_COUNT] = {
    NULL, "single_point", "few_points", "below_range", "far_beyond", "superlinear", "erratic",
};

static const pl_tuning strong_tuning = {0.96, 0.06, 0.01, 0.16, 0.55, 0.4};
static const pl_tuning weak_tuning = {1, 0.12, 0.0025, 0.02, 1.42, 0.5};

static const char *const strong_laws[] = {"amdahl",   "usl",   "log", "sqrt",
                                          "boundary", "power", NULL};
static const char *const weak_laws[] = {"gustafson", "linear", "log", "sqrt", "power", NULL};

/* The error grows with this power of the doublings: between a random walk and a wrong slope. */
static const double WIDENING = 0.6;

/* Half the interval, in log time, over the root of a Brownian bridge's variance in doublings. */
static const double BETWEEN_POINTS = 0.29;

/* Half the interval, in log time, at half the first p. */
static const double BELOW_POINTS = 0.4;

static const double LEAST_NOISE = 0.01, MOST_NOISE = 0.05, NORMAL_90 = 1.645;
static const double TRUSTED_REACH = 4, ERRATIC_SCATTER = 0.25;

const pl_tuning *pl_default_tuning(bool weak) {
    return weak ? &weak_tuning : &strong_tuning;
}

static pl_fit fit_named(const char *name, const pl_timings *timings, double recency) {
    return pl_fit_model(pl_find_model(name, timings->weak), timings, recency);
}

/* A likelihood ratio against the slope: each spare point that the law hits counts, up to six. */
static double belief_in(const pl_fit *law, double tolerance) {
    const double prior = 0.1, rounding = 1e-5;
    double spare = (double)law->timings->count - pl_parameter_count(law->model);
    return spare < 1 ? 0
                     : prior * pow(tolerance / fmax(rounding, pl_fit_scatter(law)), fmin(spare, 6));
}

static void add_law(pl_forecast *forecast, const char *name) {
    pl_fit law = fit_named(name, forecast->timings, 0);
    forecast->laws[forecast->law_count] = law;
    forecast->beliefs[forecast->law_count++] = belief_in(&law, forecast->tuning->tolerance);
}

static bool ends_level(const pl_timings *timings) {
    size_t last = timings->count - 1;
    return !timings->weak && fabs(timings->time[last] / timings->time[last - 1] - 1) < LEAST_NOISE;
}

void pl_prepare_forecast(pl_forecast *forecast, const pl_timings *timings,
                         const pl_tuning *tuning) {
    const double favour_first_points = -2;
    *forecast = (pl_forecast){.timings = timings, .tuning = tuning};
    forecast->shape = fit_named(timings->weak ? "log" : "usl", timings, 0);
    forecast->scatter = pl_fit_scatter(&forecast->shape);
    forecast->start = fit_named(timings->weak ? "log" : "amdahl", timings, favour_first_points);
    if (timings->count == 1)
        return;
    forecast->slope = pl_last_slope(timings);
    for (const char *const *law = timings->weak ? weak_laws : strong_laws; *law != NULL; law++)
        add_law(forecast, *law);
    /* A limit just below the last p would explain any loss there, so it takes two level points. */
    if (ends_level(timings))
        add_law(forecast, "saturation");
}

/* All of these are in log time. */
typedef struct {
    double time, below, above;
} estimate;

/* How log time changes from `from` to p under perfect scaling. */
static double perfect_change(const pl_timings *timings, double from, double p) {
    return timings->weak ? 0 : log(from / p);
}

/* Under a model, but no better than perfect, since a superlinear bonus runs out; and no worse
 * than overhead in proportion to p, since a cliff does not go on. */
static double model_change(const pl_fit *fit, double from, double p) {
    double distance = log(p / from), change = log(pl_fit_time(fit, p) / pl_fit_time(fit, from));
    double perfect = fit->timings->weak ? 0 : -1;
    return distance * fmin(fmax(change / distance, perfect), perfect + 2);
}

/* A slowdown goes on if the timings bend into it smoothly. After a jump they mostly stay level. */
static double share_kept(const pl_forecast *forecast) {
    const pl_tuning *tuning = forecast->tuning;
    if (forecast->slope.speedup > 0)
        return tuning->damping;
    double scatter = isnan(forecast->scatter) ? tuning->erratic : forecast->scatter;
    return 1 / (1 + pow(scatter / tuning->erratic, 2));
}

static double interval_side(const pl_forecast *forecast, double least, double doublings) {
    double rough = forecast->tuning->roughness * sqrt(forecast->slope.roughness);
    return (least + rough) * pow(doublings, WIDENING);
}

static estimate beyond(const pl_forecast *forecast, double p) {
    const pl_timings *timings = forecast->timings;
    size_t last = timings->count - 1;
    double change = pl_continue_slope(timings, &forecast->slope, share_kept(forecast), p);
    double weight = 1;
    for (int i = 0; i < forecast->law_count; i++) {
        change += forecast->beliefs[i] * model_change(&forecast->laws[i], timings->p[last], p);
        weight += forecast->beliefs[i];
    }
    change /= weight;
    double doublings = log2(p / timings->p[last]);
    /* Under weak scaling the time may stop rising at once, but it seldom falls. */
    double rise = timings->weak ? fmax(0, change) : 0;
    return (estimate){log(timings->time[last]) + change,
                      interval_side(forecast, forecast->tuning->faster, doublings) + rise,
                      interval_side(forecast, forecast->tuning->slower, doublings)};
}

static estimate below(const pl_forecast *forecast, double p) {
    const pl_timings *timings = forecast->timings;
    double side = BELOW_POINTS * pow(log2(timings->p[0] / p), WIDENING);
    return (estimate){log(timings->time[0]) + model_change(&forecast->start, timings->p[0], p),
                      side, side};
}

/* A straight line on log-log axes, bent as the fitted curve bends, but never out of the range of
 * its two ends. */
static estimate between(const pl_forecast *forecast, size_t left, double p) {
    const double *ps = forecast->timings->p + left, *times = forecast->timings->time + left;
    double before = log2(p / ps[0]), after = log2(ps[1] / p), along = before / (before + after);
    double start = log(times[0]), end = log(times[1]);
    double bend = model_change(&forecast->shape, ps[0], p) -
                  along * model_change(&forecast->shape, ps[0], ps[1]);
    double time =
        fmin(fmax(start + along * (end - start) + bend, fmin(start, end)), fmax(start, end));
    double side = BETWEEN_POINTS * sqrt(along * after);
    return (estimate){time, side, side};
}

/* Anything from perfect scaling to none. */
static estimate from_single_point(const pl_timings *timings, double p) {
    double half = log(p / timings->p[0]) / 2;
    return (estimate){log(timings->time[0]) + perfect_change(timings, timings->p[0], p) + half,
                      fabs(half), fabs(half)};
}

static pl_doubt doubt_beyond(const pl_forecast *forecast, double p) {
    const pl_timings *timings = forecast->timings;
    size_t last = timings->count - 1;
    if (timings->count < 4)
        return PL_FEW_POINTS;
    if (p > TRUSTED_REACH * timings->p[last])
        return PL_FAR_BEYOND;
    double last_change = log(timings->time[last] / timings->time[last - 1]);
    if (last_change < perfect_change(timings, timings->p[last - 1], timings->p[last]) - 0.1)
        return PL_SUPERLINEAR_END;
    return forecast->scatter > ERRATIC_SCATTER ? PL_ERRATIC : PL_NO_DOUBT;
}

pl_prediction pl_predict(const pl_forecast *forecast, double p) {
    const pl_timings *timings = forecast->timings;
    size_t left = pl_point_up_to(timings, p);
    estimate found = {0};
    pl_doubt doubt = PL_NO_DOUBT;
    if (p == timings->p[left]) {
        /* The measurement stands. */
    } else if (timings->count == 1) {
        found = from_single_point(timings, p);
        doubt = PL_SINGLE_POINT;
    } else if (p < timings->p[0]) {
        found = below(forecast, p);
        doubt = PL_BELOW_RANGE;
    } else if (left + 1 < timings->count) {
        found = between(forecast, left, p);
    } else {
        found = beyond(forecast, p);
        doubt = doubt_beyond(forecast, p);
    }
    const double widest = 100;
    /* A single run does not show its noise, but the scatter of the points does. */
    double error =
        timings->error[left] > 0 ? timings->error[left] : fmin(MOST_NOISE, forecast->scatter);
    double noise = NORMAL_90 * fmax(LEAST_NOISE, error);
    double time = p == timings->p[left] ? timings->time[left] : exp(found.time);
    double low = time * exp(-fmin(widest, hypot(found.below, noise)));
    double high = time * exp(fmin(widest, hypot(found.above, noise)));
    double shortest = timings->shortest;
    return (pl_prediction){fmax(time, shortest), fmax(low, shortest), fmax(high, shortest), doubt};
}
