#include "stats/compare.h"

#include <float.h>
#include <math.h>

#include "base/search.h"
#include "stats/significance.h"
#include "stats/summary.h"

/* The tests take 4% of false alarms, which leaves 1% of the promised 5% for suspect points. */
static const double STUDY_LEVEL = 0.04, POINT_LEVEL = 0.02;

/* One run says nothing of its noise, and two can agree by chance. */
static const double ASSUMED_NOISE = 0.05;

/* An undecided slowdown is large from these ratios of the medians on: if every run is slower, if
 * the fastest run is as much slower, and in any case. All are beyond two modes 25% apart. */
static const double LARGE_IF_APART = 1.3, LARGE_IF_FASTEST = 1.45, LARGE = 1.8;

/* From here on, runs hold the sorted logarithms of the times. */
static void take_logarithms(pl_runs runs) {
    for (size_t i = 0; i < runs.count; i++)
        runs.times[i] = log(runs.times[i]);
}

static double fastest(pl_runs runs) {
    return runs.times[0];
}

static double slowest(pl_runs runs) {
    return runs.times[runs.count - 1];
}

static double median(pl_runs runs) {
    return (runs.times[(runs.count - 1) / 2] + runs.times[runs.count / 2]) / 2;
}

static double mean(pl_runs runs) {
    double sum = 0;
    for (size_t i = 0; i < runs.count; i++)
        sum += runs.times[i];
    return sum / (double)runs.count;
}

static double squared_deviations(pl_runs runs) {
    double centre = mean(runs);
    double sum = 0;
    for (size_t i = 0; i < runs.count; i++)
        sum += (runs.times[i] - centre) * (runs.times[i] - centre);
    return sum;
}

static size_t degrees_of_freedom(const pl_change *point) {
    return point->before.count + point->after.count - 2;
}

static double pooled_deviation(const pl_change *point) {
    double squares = squared_deviations(point->before) + squared_deviations(point->after);
    return sqrt(squares / fmax(1, (double)degrees_of_freedom(point)));
}

/* How far the means must be apart, for runs that are too few for the rank test. Three runs can all
 * fall into one of two modes and look steady. The other points then show the noise. */
static double least_distance(const pl_change *point, double study_deviation, double level) {
    double before = (double)point->before.count;
    double after = (double)point->after.count;
    double scale = sqrt(1 / before + 1 / after);
    double error = pooled_deviation(point) * scale;
    if (fmin(before, after) < 3) {
        double assumed = hypot(ASSUMED_NOISE / before, ASSUMED_NOISE / after);
        return pl_normal_critical(level) * fmax(error, assumed);
    }
    size_t freedom = degrees_of_freedom(point);
    /* Only a third of the points are noisier than the study, and rest on their own test. */
    return fmax(pl_student_critical(fmin(POINT_LEVEL, 3 * level), freedom) * error,
                pl_student_critical(level, 2 * freedom) * study_deviation * scale);
}

typedef struct {
    pl_runs fast, slow;
    double inversions; /* the most that are allowed */
} rank_test;

/* Whether the slow runs, less `shift`, still pass. Mann and Whitney's U counts the pairs in which
 * the slow run is the faster one, and half of the ties. */
static bool is_slower_by(const void *context, double shift) {
    const rank_test *test = context;
    size_t below = 0, not_above = 0, twice_u = 0;
    for (size_t i = 0; i < test->fast.count; i++) {
        double time = test->fast.times[i] + shift;
        while (below < test->slow.count && test->slow.times[below] < time)
            below++;
        while (not_above < test->slow.count && test->slow.times[not_above] <= time)
            not_above++;
        twice_u += below + not_above;
    }
    return (double)twice_u <= 2 * test->inversions;
}

/* The lower confidence bound of the shift from `fast` to `slow`. */
static double least_shift(pl_runs fast, pl_runs slow, double inversions) {
    rank_test test = {fast, slow, inversions};
    double bound = pl_bisect(is_slower_by, &test, fastest(slow) - slowest(fast) - 1,
                             slowest(slow) - fastest(fast) + 1, false);
    /* With ties, rounding must not decide the sign. */
    return is_slower_by(&test, 0) ? fmax(bound, DBL_MIN) : fmin(bound, 0);
}

static void test_point(pl_change *point, double study_deviation, double level, double threshold) {
    double inversions = pl_mann_whitney_critical(level, point->before.count, point->after.count);
    double low = least_shift(point->before, point->after, fmax(inversions, 0));
    double high = -least_shift(point->after, point->before, fmax(inversions, 0));
    if (inversions < 0) {
        double shift = mean(point->after) - mean(point->before);
        double distance = least_distance(point, study_deviation, level);
        low = fmin(low, shift - distance);
        high = fmax(high, shift + distance);
    }
    point->margin = expm1((high - low) / 2);
    if (fabs(point->change) <= threshold)
        point->verdict = PL_SAME;
    else if (point->change > 0)
        point->verdict = low > 0 ? PL_SLOWER : PL_UNDECIDED;
    else
        point->verdict = high < 0 ? PL_FASTER : PL_UNDECIDED;
}

static bool is_large(const pl_change *point) {
    double ratio = exp(median(point->after) - median(point->before));
    if (fastest(point->after) > slowest(point->before))
        return ratio > LARGE_IF_APART;
    if (fastest(point->after) - fastest(point->before) > log(LARGE_IF_FASTEST))
        return ratio > LARGE_IF_FASTEST;
    return ratio > LARGE;
}

/* How far noise alone moves a run: in all, and below the median, where outliers are not. */
typedef struct {
    double range, dip;
} reach;

static reach widen(reach so_far, pl_runs runs) {
    return (reach){fmax(so_far.range, slowest(runs) - fastest(runs)),
                   fmax(so_far.dip, median(runs) - fastest(runs))};
}

/* Among many noisy points some change is large by chance. It must exceed what noise does to the
 * runs of the others. */
static bool exceeds_other_noise(const pl_change *points, size_t count, const pl_change *point) {
    reach noise = {0, 0};
    for (size_t i = 0; i < count; i++) {
        if (&points[i] != point)
            noise = widen(widen(noise, points[i].before), points[i].after);
    }
    return log1p(point->change) > 1.5 * noise.range ||
           fastest(point->after) - fastest(point->before) >
               fmax(3 * noise.dip, log(LARGE_IF_APART));
}

void pl_compare(pl_change *points, size_t count, double threshold, double tests, double *scratch) {
    if (count == 0)
        return;
    size_t much_slower = 0;
    for (size_t i = 0; i < count; i++) {
        pl_runs before = points[i].before;
        pl_runs after = points[i].after;
        double ratio = pl_median(after.times, after.count) / pl_median(before.times, before.count);
        points[i].change = ratio - 1;
        much_slower += ratio > LARGE_IF_FASTEST;
        take_logarithms(before);
        take_logarithms(after);
        scratch[i] = pooled_deviation(&points[i]);
    }
    /* The upper tercile, so that a few noisy points do not hide a change at a steady one. */
    pl_median(scratch, count);
    double study_deviation = scratch[2 * count / 3];
    double level = fmin(POINT_LEVEL, STUDY_LEVEL / fmax(tests, (double)count));
    for (size_t i = 0; i < count; i++) {
        pl_change *point = &points[i];
        test_point(point, study_deviation, level, threshold);
        point->suspect = point->verdict == PL_UNDECIDED && is_large(point) &&
                         (2 * much_slower > count || exceeds_other_noise(points, count, point));
    }
}
