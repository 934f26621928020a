/* Predictions and plans. */
#include "stats/forecast.h"

#include <math.h>

#include "bind/modules.h"
#include "bind/timings.h"
#include "lua/results.h"
#include "stats/plan.h"
#include "stats/projection.h"

static pl_tuning check_tuning(pl_args args, int index, bool weak) {
    pl_tuning tuning = *pl_default_tuning(weak);
    tuning.damping = pl_number_option(args, index, "damping", PL_FRACTION, tuning.damping);
    tuning.erratic = pl_number_option(args, index, "erratic", PL_POSITIVE, tuning.erratic);
    tuning.tolerance = pl_number_option(args, index, "tolerance", PL_FRACTION, tuning.tolerance);
    tuning.faster = pl_number_option(args, index, "faster", PL_NON_NEGATIVE, tuning.faster);
    tuning.slower = pl_number_option(args, index, "slower", PL_NON_NEGATIVE, tuning.slower);
    tuning.roughness =
        pl_number_option(args, index, "roughness", PL_NON_NEGATIVE, tuning.roughness);
    return tuning;
}

static void push_prediction(lua_State *L, pl_prediction prediction) {
    lua_newtable(L);
    pl_set_number(L, "time", prediction.time);
    pl_set_number(L, "low", prediction.low);
    pl_set_number(L, "high", prediction.high);
    pl_set_string(L, "doubt", pl_doubt_names[prediction.doubt]);
}

/* predict(timings, p) */
static int predict(lua_State *L) {
    pl_args args = {L, "forecast.predict"};
    lua_settop(L, 2);
    pl_timings timings = pl_check_timings(args, 1);
    pl_forecast forecast;
    pl_prepare_forecast(&forecast, &timings, pl_default_tuning(timings.weak));
    push_prediction(L, pl_predict(&forecast, pl_check_number(args, 2, "p", PL_POSITIVE)));
    return 1;
}

/* predict_with(timings, counts, tuning) */
static int predict_with(lua_State *L) {
    pl_args args = {L, "forecast.predict_with"};
    lua_settop(L, 3);
    pl_timings timings = pl_check_timings(args, 1);
    size_t count;
    const double *counts = pl_check_numbers(args, 2, "counts", PL_POSITIVE, &count);
    pl_tuning tuning = check_tuning(args, 3, timings.weak);
    pl_forecast forecast;
    pl_prepare_forecast(&forecast, &timings, &tuning);
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        push_prediction(L, pl_predict(&forecast, counts[i]));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static void set_choice(lua_State *L, const char *key, double p) {
    if (!isnan(p))
        pl_set_integer(L, key, (lua_Integer)p);
}

/* plan(timings, reference, goals) */
static int plan(lua_State *L) {
    pl_args args = {L, "forecast.plan"};
    lua_settop(L, 3);
    pl_timings timings = pl_check_timings(args, 1);
    pl_reference reference = pl_check_reference(args, 2);
    pl_goals goals = {
        .max_p = pl_number_option(args, 3, "max_p", PL_COUNT_FROM_1, PL_REQUIRED),
        .efficiency = pl_number_option(args, 3, "efficiency", PL_EFFICIENCY, PL_REQUIRED),
        .deadline = pl_number_option(args, 3, "deadline", PL_POSITIVE, NAN),
    };
    pl_forecast forecast;
    pl_prepare_forecast(&forecast, &timings, pl_default_tuning(timings.weak));
    pl_choices choices = pl_choose_processors(&forecast, &reference, goals);
    lua_newtable(L);
    set_choice(L, "fastest", choices.fastest);
    set_choice(L, "efficient", choices.efficient);
    set_choice(L, "cheapest", choices.cheapest);
    set_choice(L, "safe", choices.safe);
    set_choice(L, "next", choices.next);
    return 1;
}

static double field(lua_State *L, int index, const char *key) {
    return pl_number_option((pl_args){L, "study:predict"}, index, key, PL_NON_NEGATIVE, NAN);
}

/* project(trace, contention) */
static int project(lua_State *L) {
    pl_traced trace = {field(L, 1, "p"), field(L, 1, "time"), field(L, 1, "low"),
                       field(L, 1, "high"), field(L, 1, "work")};
    pl_contention contention = {field(L, 2, "p"), field(L, 2, "time"), field(L, 2, "inflation"),
                                field(L, 2, "slowdown"), field(L, 2, "traffic")};
    pl_projection found = pl_project(&trace, &contention);
    lua_newtable(L);
    pl_set_number(L, "time", found.time);
    pl_set_number(L, "low", found.low);
    pl_set_number(L, "high", found.high);
    pl_set_string(L, "suspect", pl_suspect_names[found.suspect]);
    pl_set_flag(L, "is_largest_loss", found.is_largest_loss);
    return 1;
}

static int is_inflated(lua_State *L) {
    lua_pushboolean(L, pl_is_inflated(luaL_checknumber(L, 1)));
    return 1;
}

void pl_open_forecast(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"predict", predict}, {"predict_with", predict_with}, {"plan", plan},
        {"project", project}, {"is_inflated", is_inflated},   {NULL, NULL}};
    luaL_newlib(L, functions);
}
