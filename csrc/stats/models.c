#include "stats/models.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/regression.h"
#include "base/search.h"
#include "laws/speedup.h"

/* A model of strong scaling describes weak scaling by the time for one unit of work. */
static double work_at(const pl_fit *fit, double p) {
    return fit->timings->weak && !fit->model->weak ? p : 1;
}

static double measured(const pl_fit *fit, size_t i) {
    return fit->timings->time[i] / work_at(fit, fit->timings->p[i]);
}

static double weight(const pl_fit *fit, size_t i) {
    const pl_timings *timings = fit->timings;
    return pow(timings->p[i] / timings->p[fit->recency > 0 ? timings->count - 1 : 0], fit->recency);
}

static double overhead(const pl_fit *fit, double p) {
    return fit->model->overhead ? fit->model->overhead(p) : 0;
}

static double linear_shape(double p) {
    return p - 1;
}

static double root_shape(double p) {
    return sqrt(p) - 1;
}

static double boundary_shape(double p) {
    return 1 / sqrt(p);
}

static double karp_flatt_shape(double p) {
    return (p - 1) * (p - 1) / p;
}

static double amdahl_time(const pl_fit *fit, const double *x, double p) {
    return x[0] * (1 / pl_amdahl(x[1], p) + x[2] * overhead(fit, p));
}

static void estimate_amdahl(pl_fit *fit) {
    pl_regression regression = {.unknowns = pl_parameter_count(fit->model)};
    double unit = measured(fit, 0), c[PL_MOST_PARAMETERS] = {0};
    for (size_t i = 0; i < fit->timings->count; i++) {
        double p = fit->timings->p[i], time = measured(fit, i) / unit;
        pl_add_equation(&regression, (double[]){1 / p, 1, overhead(fit, p)}, time,
                        weight(fit, i) / time);
    }
    pl_solve_non_negative(&regression, c);
    /* Where overhead alone fits best, a trace of work keeps the fractions finite. */
    double t1 = fmax(c[0] + c[1], 1e-12 * c[2]);
    memcpy(fit->parameters, (double[]){unit * t1, c[1] / t1, c[2] / t1}, sizeof fit->parameters);
}

static double weak_time(const pl_fit *fit, const double *x, double p) {
    return x[0] * (1 + x[1] * overhead(fit, p));
}

static void estimate_weak(pl_fit *fit) {
    pl_regression regression = {.unknowns = 2};
    double unit = measured(fit, 0), c[2];
    for (size_t i = 0; i < fit->timings->count; i++) {
        double time = measured(fit, i) / unit;
        pl_add_equation(&regression, (double[]){1, overhead(fit, fit->timings->p[i])}, time,
                        weight(fit, i) / time);
    }
    pl_solve_non_negative(&regression, c);
    double t1 = fmax(c[0], 1e-12 * c[1]);
    fit->parameters[0] = unit * t1;
    fit->parameters[1] = c[1] / t1;
}

static double gustafson_time(const pl_fit *fit, const double *x, double p) {
    (void)fit;
    return x[0] * p / pl_gustafson(x[1], p);
}

/* Here it is the rate 1 / T that is linear. */
static void estimate_gustafson(pl_fit *fit) {
    pl_regression regression = {.unknowns = 2};
    double unit = measured(fit, 0), c[2];
    for (size_t i = 0; i < fit->timings->count; i++) {
        double rate = unit / measured(fit, i);
        pl_add_equation(&regression, (double[]){1, 1 / fit->timings->p[i]}, rate,
                        weight(fit, i) / rate);
    }
    pl_solve_non_negative(&regression, c);
    fit->parameters[0] = unit / (c[0] + c[1]);
    fit->parameters[1] = c[1] / (c[0] + c[1]);
}

static double power_time(const pl_fit *fit, const double *x, double p) {
    (void)fit;
    return x[0] * pow(p, -x[1]);
}

static void estimate_power(pl_fit *fit) {
    pl_regression regression = {.unknowns = 2};
    for (size_t i = 0; i < fit->timings->count; i++)
        pl_add_equation(&regression, (double[]){1, -log(fit->timings->p[i])}, log(measured(fit, i)),
                        weight(fit, i));
    double c[2];
    if (isinf(pl_solve(&regression, c))) {
        c[0] = log(measured(fit, 0) * fit->timings->p[0]);
        c[1] = 1;
    }
    fit->parameters[0] = exp(c[0]);
    fit->parameters[1] = c[1];
}

static double saturation_time(const pl_fit *fit, const double *x, double p) {
    (void)fit;
    return x[0] / fmin(p, x[1]);
}

/* The limit is sought on a logarithmic scale of so many steps, from the first p to the last. */
static const double LIMIT_STEPS = 0x1p30;

static double fit_with_limit(const pl_fit *fit, double step, double *parameters) {
    const pl_timings *timings = fit->timings;
    double limit = timings->p[0] *
                   pow(timings->p[timings->count - 1] / timings->p[0], (step - 1) / LIMIT_STEPS);
    double unit = measured(fit, 0);
    pl_regression regression = {.unknowns = 1};
    for (size_t i = 0; i < timings->count; i++) {
        double time = measured(fit, i) / unit;
        pl_add_equation(&regression, (double[]){1 / fmin(timings->p[i], limit)}, time,
                        weight(fit, i) / time);
    }
    double squares = pl_solve_non_negative(&regression, parameters);
    parameters[0] *= unit;
    parameters[1] = limit;
    return squares;
}

static double saturation_misfit(const void *fit, double step) {
    return fit_with_limit(fit, step, (double[2]){0});
}

static void estimate_saturation(pl_fit *fit) {
    fit_with_limit(fit, pl_least_whole(saturation_misfit, fit, 1, LIMIT_STEPS + 1, 16),
                   fit->parameters);
}

// clang-format off
#define AMDAHL "t1 (serial + (1 - serial) / p"
static const pl_model models[] = {
    {"amdahl", false, {"t1", "serial"}, AMDAHL ")", amdahl_time, estimate_amdahl, NULL},
    {"usl", false, {"t1", "contention", "coherency"},
     "t1 (1 + contention (p - 1) + coherency p (p - 1)) / p",
     amdahl_time, estimate_amdahl, linear_shape},
    {"karp_flatt", false, {"t1", "serial", "rise"},
     "t1 (e + (1 - e) / p), with e = serial + rise (p - 1)",
     amdahl_time, estimate_amdahl, karp_flatt_shape},
    {"log", false, {"t1", "serial", "overhead"}, AMDAHL " + overhead log2 p)",
     amdahl_time, estimate_amdahl, log2},
    {"sqrt", false, {"t1", "serial", "overhead"}, AMDAHL " + overhead (sqrt p - 1))",
     amdahl_time, estimate_amdahl, root_shape},
    {"linear", false, {"t1", "serial", "overhead"}, AMDAHL " + overhead (p - 1))",
     amdahl_time, estimate_amdahl, linear_shape},
    {"boundary", false, {"t1", "serial", "overhead"}, AMDAHL " + overhead / sqrt p)",
     amdahl_time, estimate_amdahl, boundary_shape},
    {"saturation", false, {"t1", "limit"}, "t1 / min(p, limit)",
     saturation_time, estimate_saturation, NULL},
    {"power", false, {"t1", "exponent"}, "t1 / p^exponent", power_time, estimate_power, NULL},
    {"gustafson", true, {"t1", "serial"}, "t1 p / (serial + p (1 - serial))",
     gustafson_time, estimate_gustafson, NULL},
    {"log", true, {"t1", "overhead"}, "t1 (1 + overhead log2 p)", weak_time, estimate_weak, log2},
    {"sqrt", true, {"t1", "overhead"}, "t1 (1 + overhead (sqrt p - 1))",
     weak_time, estimate_weak, root_shape},
    {"linear", true, {"t1", "overhead"}, "t1 (1 + overhead (p - 1))",
     weak_time, estimate_weak, linear_shape},
};
// clang-format on

const char *const pl_model_names[] = {
    "amdahl", "gustafson", "usl",        "karp_flatt", "log", "sqrt",
    "linear", "boundary",  "saturation", "power",      NULL,
};

const pl_model *pl_find_model(const char *name, bool weak) {
    const pl_model *found = NULL;
    for (size_t i = 0; i < PL_COUNT(models); i++)
        if (strcmp(models[i].name, name) == 0 && (found == NULL || models[i].weak == weak))
            found = &models[i];
    return found;
}

int pl_parameter_count(const pl_model *model) {
    int count = 0;
    while (model->parameters[count] != NULL)
        count++;
    return count;
}

pl_fit pl_fit_model(const pl_model *model, const pl_timings *timings, double recency) {
    pl_fit fit = {model, timings, recency, {0}};
    model->estimate(&fit);
    return fit;
}

double pl_fit_time(const pl_fit *fit, double p) {
    return work_at(fit, p) * fit->model->time(fit, fit->parameters, p);
}

static double residual_under(const void *context, const double *parameters, size_t point) {
    const pl_fit *fit = context;
    return fit->model->time(fit, parameters, fit->timings->p[point]) / measured(fit, point) - 1;
}

/* fitted / measured - 1 */
static double residual_at(const pl_fit *fit, size_t point) {
    return residual_under(fit, fit->parameters, point);
}

double pl_fit_scatter(const pl_fit *fit) {
    double freedom = (double)fit->timings->count - pl_parameter_count(fit->model), length = 0;
    for (size_t i = 0; i < fit->timings->count; i++)
        length = hypot(length, residual_at(fit, i));
    return freedom > 0 ? length / sqrt(freedom) : NAN;
}

void pl_fit_errors(const pl_fit *fit, double errors[PL_MOST_PARAMETERS]) {
    double small = 1 / fit->timings->p[fit->timings->count - 1];
    double sizes[PL_MOST_PARAMETERS] = {fit->parameters[0], fmax(small, fit->parameters[1]),
                                        fmax(small, fit->parameters[2])};
    pl_standard_errors(residual_under, fit, fit->timings->count, pl_parameter_count(fit->model),
                       fit->parameters, sizes, errors);
}
