#include "stats/slope.h"

#include <math.h>

#include "base/regression.h"

/* How far the points lie off the line through their neighbours, as an rms in log time. */
static double usual_bend(const pl_timings *timings) {
    const double *p = timings->p, *time = timings->time;
    double squares = 0;
    for (size_t i = 1; i + 1 < timings->count; i++) {
        double along = log(p[i] / p[i - 1]) / log(p[i + 1] / p[i - 1]);
        double off = log(time[i] / time[i - 1]) - along * log(time[i + 1] / time[i - 1]);
        squares += off * off;
    }
    return timings->count > 2 ? sqrt(squares / (double)(timings->count - 2)) : 0;
}

/* Where the doubling that ends at point `last` starts. It has at least two points. */
static size_t doubling_before(const pl_timings *timings, size_t last) {
    size_t first = last - 1;
    while (first > 0 && 2 * timings->p[first - 1] >= timings->p[last])
        first--;
    return first;
}

static pl_slope line_up_to(const pl_timings *timings, size_t last) {
    const double *p = timings->p, *time = timings->time;
    pl_regression regression = {.unknowns = 2};
    for (size_t i = doubling_before(timings, last); i <= last; i++)
        pl_add_equation(&regression, (double[]){1, log(p[last] / p[i])}, log(time[i] / time[last]),
                        1);
    double line[2];
    if (isinf(pl_solve(&regression, line)))
        line[0] = line[1] = 0;
    return (pl_slope){.speedup = timings->weak ? line[1] + 1 : line[1], .offset = line[0]};
}

pl_slope pl_last_slope(const pl_timings *timings) {
    size_t last = timings->count - 1, first = doubling_before(timings, last);
    pl_slope slope = line_up_to(timings, last);
    slope.roughness = usual_bend(timings);
    if (first > 0)
        slope.roughness += log(2) * fabs(slope.speedup - line_up_to(timings, first).speedup);
    return slope;
}

double pl_continue_slope(const pl_timings *timings, const pl_slope *slope, double kept, double p) {
    double growth = p / timings->p[timings->count - 1];
    /* A superlinear bonus runs out, and a cliff does not go on. */
    double s = kept * fmin(fmax(slope->speedup, -1), 1);
    double change = s > 0 ? log(1 - s + s / growth) : -s * log(growth);
    /* The curve leaves from the last measurement, and joins the line within half a doubling. */
    double joined = fmin(1, 2 * log2(growth));
    return joined * slope->offset + change + (timings->weak ? log(growth) : 0);
}
