/* The damped slope: how a curve of timings ends on log-log axes, and how it goes on. O(n).
 *
 * A falling time goes on along the Amdahl curve that has its slope s at the last point P:
 * T(p) = T(P) (1 - s + s P / p). A rising one goes on as a power of p. Under weak scaling both
 * describe the time for one unit of work. */
#ifndef PL_STATS_SLOPE_H
#define PL_STATS_SLOPE_H

#include "stats/timings.h"

/* Of the least-squares line through the last doubling. */
typedef struct {
    double speedup;   /* its slope: 1 is perfect scaling, 0 no gain, and below 0 a slowdown */
    double offset;    /* its log time at the last p, less the measured one */
    double roughness; /* in log time: the points' usual bend, plus the last doubling's */
} pl_slope;

/* It takes at least two points. */
pl_slope pl_last_slope(const pl_timings *timings);

/* The change in log time from the last point to p, if the share `kept` of the slope goes on. */
double pl_continue_slope(const pl_timings *timings, const pl_slope *slope, double kept, double p);

#endif
