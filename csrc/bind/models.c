/* Named fits. Their results are plain data, so that a worker can have a copy. */
#include "stats/models.h"

#include "bind/modules.h"
#include "bind/timings.h"
#include "lua/results.h"
#include "stats/sized.h"

static void set_parameters(lua_State *L, const char *const *names, const double *values,
                           const double *errors) {
    lua_newtable(L);
    for (int i = 0; names[i]; i++) {
        lua_newtable(L);
        pl_set_string(L, "name", names[i]);
        pl_set_number(L, "value", values[i]);
        pl_set_number(L, "error", errors[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "parameters");
}

static const pl_model *check_model(pl_args args, int index, bool weak) {
    return pl_find_model(pl_model_names[pl_check_choice(args, index, "model", pl_model_names)],
                         weak);
}

/* time(name, whether the timings were of weak scaling, p, the parameters) */
static int fitted_time(lua_State *L) {
    pl_timings timings = {.weak = lua_toboolean(L, 2)};
    pl_fit fit = {check_model((pl_args){L, "models.time"}, 1, timings.weak), .timings = &timings};
    for (int i = 0; i < pl_parameter_count(fit.model); i++)
        fit.parameters[i] = luaL_checknumber(L, 4 + i);
    lua_pushnumber(L, pl_fit_time(&fit, luaL_checknumber(L, 3)));
    return 1;
}

/* fit(timings, name) */
static int fit_model(lua_State *L) {
    pl_args args = {L, "models.fit"};
    pl_timings timings = pl_check_timings(args, 1);
    pl_fit fit = pl_fit_model(check_model(args, 2, timings.weak), &timings, 0);
    double errors[PL_MOST_PARAMETERS];
    pl_fit_errors(&fit, errors);
    lua_newtable(L);
    set_parameters(L, fit.model->parameters, fit.parameters, errors);
    pl_set_string(L, "formula", fit.model->formula);
    pl_set_flag(L, "weak", fit.model->weak);
    pl_set_number(L, "scatter", pl_fit_scatter(&fit));
    return 1;
}

/* shape(name, p) */
static int overhead_shape(lua_State *L) {
    const pl_model *model = check_model((pl_args){L, "models.shape"}, 1, false);
    luaL_argcheck(L, model->overhead != NULL, 1, "it has no overhead");
    lua_pushnumber(L, model->overhead(luaL_checknumber(L, 2)));
    return 1;
}

/* fit_sizes{ n =, p =, time = } */
static int fit_sizes(lua_State *L) {
    static const char *const names[] = {"parallel", "serial", "overhead", "exponent", NULL};
    pl_args args = {L, "models.fit_sizes"};
    pl_sized_timings timings = {0};
    timings.n = pl_check_column(args, 1, "n", PL_POSITIVE, &timings.count);
    timings.p = pl_check_column(args, 1, "p", PL_COUNT_FROM_1, &timings.count);
    timings.time = pl_check_column(args, 1, "time", PL_POSITIVE, &timings.count);
    pl_sized_fit fit = pl_fit_sizes(&timings);
    lua_newtable(L);
    set_parameters(L, names, fit.parameters, fit.errors);
    pl_set_number(L, "unit_n", fit.unit_n);
    pl_set_number(L, "serial_exponent", fit.serial_exponent);
    pl_set_number(L, "overhead_exponent", fit.overhead_exponent);
    pl_set_string(L, "shape_name", fit.shape->name);
    return 1;
}

void pl_open_models(lua_State *L) {
    static const luaL_Reg functions[] = {{"fit", fit_model},
                                         {"fit_sizes", fit_sizes},
                                         {"time", fitted_time},
                                         {"shape", overhead_shape},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    pl_set_words(L, "names", pl_model_names);
}
