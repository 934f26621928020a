/* Choosing a processor count from a forecast. */
#ifndef PL_STATS_PLAN_H
#define PL_STATS_PLAN_H

#include "stats/forecast.h"
#include "stats/metrics.h"

typedef struct {
    double max_p;
    double efficiency; /* to hold */
    double deadline;   /* in seconds; NaN for none */
} pl_goals;

/* Each is a p from the smallest measured one to max_p, or NaN if no p will do. */
typedef struct {
    double fastest;   /* the least p that no other clearly beats */
    double efficient; /* the largest p that holds the efficiency */
    double cheapest;  /* the least p Tp that meets the deadline */
    double safe;      /* the same, but with the slow end of the interval meeting it */
    double next;      /* the measurement that would tell the most; it may exceed max_p */
} pl_choices;

pl_choices pl_choose_processors(const pl_forecast *forecast, const pl_reference *reference,
                                pl_goals goals);

#endif
