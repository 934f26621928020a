#include "stats/diagnosis.h"

#include <math.h>

#include "laws/speedup.h"
#include "stats/trend.h"

const char *const pl_finding_names[PL_FINDING_COUNT] = {
    "one_point",  "superlinear",     "scales_well", "noise",     "core_knee",     "serial_idling",
    "imbalance",  "synchronisation", "bandwidth",   "inflation", "one_processor", "slowdown",
    "two_points", "plateau",         "rising",      "falling",   "constant",      "unclear_trend",
};

static const double GOOD_EFFICIENCY = 0.9;

/* A change of time below this is not worth a name, however steady the runs. */
static const double NOTABLE_CHANGE = 0.05;

/* The time that one unit of work takes, which is what weak scaling holds against p. */
static double unit_time(const pl_timings *timings, size_t i) {
    return timings->weak ? timings->time[i] / timings->p[i] : timings->time[i];
}

static double gain(const pl_timings *timings, size_t from, size_t to) {
    return unit_time(timings, from) / unit_time(timings, to);
}

static double efficiency(const pl_timings *timings, size_t from, size_t to) {
    return gain(timings, from, to) * timings->p[from] / timings->p[to];
}

/* The exponent k in speedup ~ p^k between two points: 1 is perfect, and 0 is no gain. */
static double slope(const pl_timings *timings, size_t from, size_t to) {
    return log(gain(timings, from, to)) / log(timings->p[to] / timings->p[from]);
}

/* Twice the standard error of the ratio of two times. */
static double noise(const pl_timings *timings, size_t a, size_t b) {
    return 2 * hypot(timings->error[a], timings->error[b]);
}

static bool exceeds_one(const pl_timings *timings, double ratio, size_t a, size_t b) {
    return ratio > 1 + fmax(NOTABLE_CHANGE, noise(timings, a, b));
}

static size_t fastest_point(const pl_timings *timings) {
    size_t fastest = 0;
    for (size_t i = 1; i < timings->count; i++)
        if (unit_time(timings, i) < unit_time(timings, fastest))
            fastest = i;
    return fastest;
}

/* `knee` is the last point on cores of its own. If it leaves some unused, those must still gain. */
static bool has_knee(const pl_timings *timings, size_t knee, double cores) {
    size_t last = timings->count - 1;
    if (isnan(cores) || knee == 0 || knee == last || efficiency(timings, 0, knee) <= 0.7)
        return false;
    if (timings->p[knee] < cores && gain(timings, knee, last) < 0.7 * cores / timings->p[knee])
        return false;
    double before = slope(timings, pl_point_up_to(timings, timings->p[knee] / 2), knee);
    double beyond_cores = gain(timings, knee, last) / pow(cores / timings->p[knee], before);
    return beyond_cores < pow(timings->p[last] / cores, 0.6 * before);
}

static pl_finding inflation_finding(const pl_symptoms *symptoms) {
    return symptoms->memory_bound ? PL_BANDWIDTH : PL_INFLATION;
}

static pl_finding largest_loss(const pl_symptoms *symptoms) {
    double most = fmax(fmax(symptoms->lost.serial, symptoms->lost.imbalance),
                       fmax(symptoms->lost.overhead, symptoms->lost.inflation));
    if (most == symptoms->lost.serial)
        return PL_SERIAL_IDLING;
    if (most == symptoms->lost.imbalance)
        return PL_IMBALANCE;
    return most == symptoms->lost.overhead ? PL_SYNCHRONISATION : inflation_finding(symptoms);
}

static bool uses_one_processor(const pl_timings *timings, double idle) {
    size_t last = timings->count - 1;
    double processors_busy = (1 - idle) * timings->p[last];
    return fabs(processors_busy - 1) < 0.1 && fabs(gain(timings, 0, last) - 1) < 0.2;
}

/* No gain over the last doubling, after growth that was close to linear. Amdahl's curve bends far
 * more slowly. */
static bool has_plateau(const pl_timings *timings, size_t *start) {
    size_t last = timings->count - 1;
    *start = 0;
    while (gain(timings, *start, last) > 1.1)
        ++*start;
    return *start > 0 && timings->p[last] >= 2 * timings->p[*start] &&
           efficiency(timings, 0, *start) > 0.6;
}

/* What limits the program shows at the large counts: the last eightfold, without the points that
 * have lost next to nothing yet, but three points if there are that many. */
static size_t trend_start(const pl_timings *timings) {
    size_t last = timings->count - 1;
    size_t from = 1;
    while (from + 2 < last &&
           (8 * timings->p[from] < timings->p[last] || efficiency(timings, 0, from) > 0.95))
        from++;
    return from;
}

static double metric(const pl_timings *timings, size_t i) {
    return pl_karp_flatt_between(timings->p[0], timings->p[i], gain(timings, 0, i));
}

/* Weak scaling's usual curve, logarithmic in p, fits the trend's model too badly to pass its test.
 */
static bool keeps_growing(const pl_timings *timings, size_t from) {
    size_t last = timings->count - 1;
    return timings->weak && exceeds_one(timings, timings->time[from] / timings->time[0], 0, from) &&
           exceeds_one(timings, timings->time[last] / timings->time[from], from, last);
}

static pl_diagnosis judge_trend(const pl_timings *timings) {
    size_t from = trend_start(timings);
    pl_trend trend = pl_karp_flatt_trend(timings, from);
    double seen = 1 - metric(timings, from) / metric(timings, timings->count - 1);
    if (trend.rise > fmax(0.15, trend.margin) && !(seen < 0))
        return (pl_diagnosis){PL_RISING, from};
    if (seen < -0.5 && (trend.rise < -trend.margin || keeps_growing(timings, from)))
        return (pl_diagnosis){PL_FALLING, from};
    /* Three points must all but rule a rise out. But single runs, whose noise is only assumed,
     * would hardly agree to 3% by chance. */
    double doubtful_rise = timings->count > 3 ? 0.6 : 0.3;
    bool constant = (seen >= -0.5 && seen < 0.25 && trend.rise + trend.margin < doubtful_rise) ||
                    (fabs(seen) < 0.03 && timings->error[timings->count - 1] == 0);
    return (pl_diagnosis){constant ? PL_CONSTANT : PL_UNCLEAR_TREND, from};
}

static bool slows_down(const pl_timings *timings) {
    size_t fastest = fastest_point(timings), last = timings->count - 1;
    return exceeds_one(timings, gain(timings, last, fastest), fastest, last);
}

static pl_diagnosis judge_timings(const pl_timings *timings) {
    size_t from = fastest_point(timings);
    if (slows_down(timings))
        return (pl_diagnosis){PL_SLOWDOWN, from};
    if (timings->count == 2)
        return (pl_diagnosis){PL_TWO_POINTS, 0};
    if (has_plateau(timings, &from))
        return (pl_diagnosis){PL_PLATEAU, from};
    return judge_trend(timings);
}

pl_diagnosis pl_diagnose(const pl_timings *timings, const pl_symptoms *symptoms) {
    size_t last = timings->count - 1;
    if (last == 0)
        return (pl_diagnosis){PL_ONE_POINT, 0};
    double overall = efficiency(timings, 0, last);
    /* A superlinear start can keep the efficiency high through a slowdown at the end. */
    if (overall >= GOOD_EFFICIENCY && slows_down(timings))
        return (pl_diagnosis){PL_SLOWDOWN, fastest_point(timings)};
    if (exceeds_one(timings, overall, 0, last))
        return (pl_diagnosis){PL_SUPERLINEAR, 0};
    if (overall >= GOOD_EFFICIENCY && noise(timings, 0, last) < 0.25)
        return (pl_diagnosis){PL_SCALES_WELL, 0};
    if (overall >= GOOD_EFFICIENCY || !exceeds_one(timings, 1 / overall, 0, last))
        return (pl_diagnosis){PL_NOISE, 0};

    size_t knee = pl_point_up_to(timings, symptoms->cores);
    if (has_knee(timings, knee, symptoms->cores))
        return (pl_diagnosis){PL_CORE_KNEE, knee};
    if (!isnan(symptoms->lost.serial))
        return (pl_diagnosis){largest_loss(symptoms), 0};
    if (symptoms->lost.inflation > 2 * symptoms->lost.idle)
        return (pl_diagnosis){inflation_finding(symptoms), 0};
    if (uses_one_processor(timings, symptoms->lost.idle))
        return (pl_diagnosis){PL_ONE_PROCESSOR, 0};
    return judge_timings(timings);
}
