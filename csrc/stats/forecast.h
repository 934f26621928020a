/* The time at any p, with a 90% interval, from the times at a few. O(n) to prepare, and O(log n)
 * for each p. docs/prediction.md gives the method's reasons and its measured error. */
#ifndef PL_STATS_FORECAST_H
#define PL_STATS_FORECAST_H

#include "stats/models.h"
#include "stats/slope.h"

enum { PL_MOST_LAWS = 7 };

/* What was fitted to published series, so that spec/bench/prediction.lua can fit it again without
 * the series that it scores. */
typedef struct {
    double damping;        /* the share of a speedup's slope that goes on */
    double erratic;        /* the scatter at which only half of a slowdown's slope goes on */
    double tolerance;      /* a law that fits this well starts to be believed */
    double faster, slower; /* the interval's sides in log time, one doubling out */
    double roughness;      /* and what the root of the curve's roughness adds to each */
} pl_tuning;

const pl_tuning *pl_default_tuning(bool weak);

/* It points to the timings. */
typedef struct {
    const pl_timings *timings;
    const pl_tuning *tuning;
    pl_slope slope;
    pl_fit laws[PL_MOST_LAWS];
    double beliefs[PL_MOST_LAWS]; /* the weight of each, where the slope's is 1 */
    int law_count;
    pl_fit shape;   /* for between the points */
    double scatter; /* about that */
    pl_fit start;   /* for below them */
} pl_forecast;

void pl_prepare_forecast(pl_forecast *forecast, const pl_timings *timings, const pl_tuning *tuning);

/* Why a prediction is a guess. */
typedef enum {
    PL_NO_DOUBT,
    PL_SINGLE_POINT,
    PL_FEW_POINTS,
    PL_BELOW_RANGE,
    PL_FAR_BEYOND,
    PL_SUPERLINEAR_END,
    PL_ERRATIC,
    PL_DOUBT_COUNT,
} pl_doubt;

/* NULL for PL_NO_DOUBT. */
extern const char *const pl_doubt_names[PL_DOUBT_COUNT];

typedef struct {
    double time, low, high;
    pl_doubt doubt;
} pl_prediction;

pl_prediction pl_predict(const pl_forecast *forecast, double p);

#endif
