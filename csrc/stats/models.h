/* Named models of time over p, fitted by relative error with no term allowed to be negative, so
 * that none can predict a negative time. O(n). docs/prediction.md gives the formulas. */
#ifndef PL_STATS_MODELS_H
#define PL_STATS_MODELS_H

#include "stats/timings.h"

enum { PL_MOST_PARAMETERS = 3 };

typedef struct pl_fit pl_fit;

typedef struct {
    const char *name;
    bool weak;                                      /* it describes weak scaling */
    const char *parameters[PL_MOST_PARAMETERS + 1]; /* the first is a time; NULL-terminated */
    const char *formula;
    double (*time)(const pl_fit *fit, const double *parameters, double p);
    void (*estimate)(pl_fit *fit);
    double (*overhead)(double p); /* the shape of the last term, where there is one */
} pl_model;

struct pl_fit {
    const pl_model *model;
    const pl_timings *timings;
    double recency;
    double parameters[PL_MOST_PARAMETERS];
};

/* NULL-terminated, without repeats. */
extern const char *const pl_model_names[];

/* The model of this name that suits the scaling, or else the one there is. */
const pl_model *pl_find_model(const char *name, bool weak);

int pl_parameter_count(const pl_model *model);

/* The residual at p is weighted by p^recency: 0 treats all points alike. */
pl_fit pl_fit_model(const pl_model *model, const pl_timings *timings, double recency);

double pl_fit_time(const pl_fit *fit, double p);

/* The residuals' standard deviation; NaN unless there are more points than parameters. */
double pl_fit_scatter(const pl_fit *fit);

/* For a fit without recency. See pl_standard_errors. */
void pl_fit_errors(const pl_fit *fit, double errors[PL_MOST_PARAMETERS]);

#endif
