/* The methods of a scenario: a table whose terms are numbers or Lua functions. */
#include "laws/scenario.h"

#include <math.h>

#include "base/text.h"
#include "bind/modules.h"
#include "lua/args.h"
#include "lua/results.h"

static const char *const term_names[] = {"serial",     "parallel", "overhead", "imbalance",
                                         "sequential", "memory",   "p"};

static bool depends_on_p(pl_term term) {
    return term == PL_TERM_OVERHEAD || term == PL_TERM_IMBALANCE;
}

static _Noreturn void raise_bad_value(pl_args args, pl_term term, double n, double p) {
    char n_text[PL_NUMBER_TEXT], p_text[PL_NUMBER_TEXT];
    const char *given = pl_push_description(args.L, -1);
    bool takes_p = depends_on_p(term);
    pl_raise(args, "%s(%s%s%s) must be a number of at least 0, got %s", term_names[term],
             pl_exact_number(n, n_text), takes_p ? ", " : "",
             takes_p ? pl_exact_number(p, p_text) : "", given);
}

/* The formulas get floats, so that n * n * n cannot wrap around. */
static double evaluate(const void *context, pl_term term, double n, double p) {
    pl_args args = *(const pl_args *)context;
    lua_State *L = args.L;
    if (term == PL_TERM_PROCESSORS)
        lua_pushvalue(L, 2);
    else
        lua_getfield(L, 1, term_names[term]);
    if (lua_isfunction(L, -1)) {
        lua_pushnumber(L, n);
        if (depends_on_p(term))
            lua_pushnumber(L, p);
        lua_call(L, depends_on_p(term) ? 2 : 1, 1);
    }
    double value = lua_tonumber(L, -1);
    if (term == PL_TERM_IMBALANCE && value < 0 && value > -1e-12) /* a rounded ratio, minus 1 */
        value = 0;
    if (lua_type(L, -1) != LUA_TNUMBER || !(value >= 0))
        raise_bad_value(args, term, n, p);
    lua_pop(L, 1);
    return value;
}

static pl_scenario check_self(const pl_args *args) {
    if (!lua_istable(args->L, 1))
        pl_raise(*args, "call it on a scenario, with a colon");
    bool has_sequential = lua_getfield(args->L, 1, "sequential") != LUA_TNIL;
    lua_pop(args->L, 1);
    return (pl_scenario){evaluate, args, has_sequential};
}

static void require_memory(pl_args args) {
    if (lua_getfield(args.L, 1, "memory") == LUA_TNIL)
        pl_raise(args, "the scenario needs a memory term for this");
    lua_pop(args.L, 1);
}

static int at_point(pl_args args, double (*formula)(const pl_scenario *, double, double)) {
    pl_scenario scenario = check_self(&args);
    double n = pl_check_number(args, 2, "n", PL_POSITIVE);
    double result = formula(&scenario, n, pl_check_number(args, 3, "p", PL_COUNT_FROM_1));
    if (isnan(result))
        pl_raise(args, "the work is 0 or infinite at this n");
    lua_pushnumber(args.L, result);
    return 1;
}

static double efficiency_at(const pl_scenario *scenario, double n, double p) {
    return pl_scenario_speedup(scenario, n, p) / p;
}

/* A method that is built on one of these adds its own name. */
static int run_time(lua_State *L) {
    return at_point((pl_args){L, luaL_optstring(L, 4, "scenario:time")}, pl_scenario_time);
}

static int speedup(lua_State *L) {
    return at_point((pl_args){L, luaL_optstring(L, 4, "scenario:speedup")}, pl_scenario_speedup);
}

static int efficiency(lua_State *L) {
    return at_point((pl_args){L, luaL_optstring(L, 4, "scenario:efficiency")}, efficiency_at);
}

static int total_overhead(lua_State *L) {
    return at_point((pl_args){L, "scenario:total_overhead"}, pl_scenario_total_overhead);
}

static int best_p(lua_State *L) {
    pl_args args = {L, "scenario:best_p"};
    pl_scenario scenario = check_self(&args);
    pl_push_count(L, pl_scenario_best_p(&scenario, pl_check_number(args, 2, "n", PL_POSITIVE)));
    return 1;
}

static int isoefficiency(lua_State *L) {
    pl_args args = {L, luaL_optstring(L, 4, "scenario:isoefficiency")};
    pl_scenario scenario = check_self(&args);
    double p = pl_check_number(args, 2, "p", PL_COUNT_FROM_1);
    double target = pl_check_number(args, 3, "efficiency", PL_EFFICIENCY);
    pl_push_count(L, pl_scenario_isoefficiency(&scenario, p, target));
    return 1;
}

static int scalability(lua_State *L) {
    pl_args args = {L, luaL_optstring(L, 4, "scenario:scalability")};
    pl_scenario scenario = check_self(&args);
    double p = pl_check_number(args, 2, "p", PL_COUNT_FROM_1);
    double target = pl_check_number(args, 3, "efficiency", PL_EFFICIENCY);
    require_memory(args);
    lua_pushnumber(L, pl_scenario_scalability(&scenario, p, target));
    return 1;
}

static int max_p(lua_State *L) {
    pl_args args = {L, "scenario:max_p"};
    pl_scenario scenario = check_self(&args);
    double memory = pl_check_number(args, 2, "memory", PL_POSITIVE);
    double target = pl_check_number(args, 3, "efficiency", PL_EFFICIENCY);
    require_memory(args);
    pl_push_count(L, pl_scenario_max_p(&scenario, memory, target));
    return 1;
}

static int cost_optimal(lua_State *L) {
    pl_args args = {L, "scenario:cost_optimal"};
    pl_scenario scenario = check_self(&args);
    if (lua_type(L, 2) == LUA_TNUMBER)
        pl_check_number(args, 2, "p", PL_COUNT_FROM_1);
    else if (!lua_isfunction(L, 2))
        pl_raise_expected(args, 2, "p", "a function of n, or a number");
    double excess;
    bool optimal = pl_scenario_cost_optimal(&scenario, &excess);
    if (isnan(excess))
        pl_raise(args, "the work is 0 or infinite at n = 2^128, where this is judged");
    lua_pushboolean(L, optimal && isfinite(excess));
    return 1;
}

void pl_open_scenario(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"time", run_time},
        {"speedup", speedup},
        {"efficiency", efficiency},
        {"total_overhead", total_overhead},
        {"best_p", best_p},
        {"isoefficiency", isoefficiency},
        {"scalability", scalability},
        {"max_p", max_p},
        {"cost_optimal", cost_optimal},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
}
