/* The statistics behind a study's rows, its diagnosis and comparisons. */
#include <math.h>

#include "bind/modules.h"
#include "bind/timings.h"
#include "lua/args.h"
#include "lua/results.h"
#include "stats/compare.h"
#include "stats/diagnosis.h"
#include "stats/losses.h"
#include "stats/metrics.h"
#include "stats/summary.h"

static int summarize(lua_State *L) {
    pl_args args = {L, "stats.summarize"};
    size_t count;
    double *samples = pl_check_numbers(args, 1, "samples", PL_FINITE, &count);
    if (count == 0)
        pl_raise(args, "there are no samples");
    pl_summary summary = pl_summarize(samples, count);
    lua_newtable(L);
    pl_set_number(L, "median", summary.median);
    pl_set_number(L, "low", summary.low);
    pl_set_number(L, "high", summary.high);
    pl_set_number(L, "confidence", summary.confidence);
    pl_set_number(L, "relative_error", summary.relative_error);
    pl_set_number(L, "low_fence", summary.low_fence);
    pl_set_number(L, "high_fence", summary.high_fence);
    return 1;
}

static int metrics(lua_State *L) {
    pl_args args = {L, "stats.metrics"};
    pl_reference reference = pl_check_reference(args, 1);
    pl_metrics point = pl_point_metrics(&reference, pl_check_number(args, 2, "p", PL_POSITIVE),
                                        pl_check_number(args, 3, "time", PL_POSITIVE));
    lua_newtable(L);
    pl_set_number(L, "speedup", point.speedup);
    pl_set_number(L, "efficiency", point.efficiency);
    pl_set_number(L, "cost", point.cost);
    pl_set_number(L, "karp_flatt", point.karp_flatt);
    return 1;
}

static int activity(lua_State *L) {
    pl_args args = {L, "stats.activity"};
    size_t workers;
    const double *busy = pl_check_numbers(args, 5, "busy", PL_NON_NEGATIVE, &workers);
    pl_activity shares = pl_team_activity(
        pl_check_number(args, 1, "p", PL_POSITIVE), pl_check_number(args, 2, "time", PL_POSITIVE),
        pl_check_number(args, 3, "serial", PL_NON_NEGATIVE),
        pl_check_number(args, 4, "overhead", PL_NON_NEGATIVE), busy, workers);
    lua_newtable(L);
    pl_set_number(L, "work", shares.work);
    pl_set_number(L, "serial", shares.serial);
    pl_set_number(L, "imbalance", shares.imbalance);
    pl_set_number(L, "overhead", shares.overhead);
    return 1;
}

static int diagnose(lua_State *L) {
    pl_args args = {L, "stats.diagnose"};
    lua_settop(L, 3);
    pl_timings timings = pl_check_timings(args, 1);
    pl_symptoms symptoms = {
        .cores = pl_number_option(args, 2, "cores", PL_COUNT_FROM_0, NAN),
        .memory_bound = pl_flag_option(args, 2, "memory_bound"),
        .lost.inflation = pl_number_option(args, 3, "inflation", PL_FINITE, NAN),
        .lost.serial = pl_number_option(args, 3, "serial", PL_FINITE, NAN),
        .lost.imbalance = pl_number_option(args, 3, "imbalance", PL_FINITE, NAN),
        .lost.overhead = pl_number_option(args, 3, "overhead", PL_FINITE, NAN),
        .lost.idle = pl_number_option(args, 3, "idle", PL_FINITE, NAN),
    };
    pl_diagnosis diagnosis = pl_diagnose(&timings, &symptoms);
    lua_pushstring(L, pl_finding_names[diagnosis.finding]);
    lua_pushinteger(L, (lua_Integer)diagnosis.from + 1);
    return 2;
}

/* Copies the samples of one point, which the table at `anchors` then keeps alive. */
static pl_runs check_runs(pl_args args, int list, size_t point, int anchors) {
    lua_State *L = args.L;
    pl_runs runs;
    lua_rawgeti(L, list, (lua_Integer)point + 1);
    runs.times = pl_check_numbers(args, lua_gettop(L), "samples", PL_POSITIVE, &runs.count);
    if (runs.count == 0)
        pl_raise(args, "there are no samples");
    lua_rawsetp(L, anchors, runs.times);
    lua_pop(L, 1);
    return runs;
}

static int compare(lua_State *L) {
    static const char *const verdicts[] = {"same", "slower", "faster", "unknown"};
    pl_args args = {L, "stats.compare"};
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    double threshold = pl_check_number(args, 3, "threshold", PL_FRACTION);
    double tests = luaL_optnumber(L, 4, 0);
    size_t count = lua_rawlen(L, 1);
    pl_change *points = pl_push_room(args, (double)count * sizeof *points, "the points");
    double *scratch = pl_push_room(args, (double)count * sizeof *scratch, "the points");
    lua_newtable(L);
    int anchors = lua_gettop(L);
    for (size_t i = 0; i < count; i++) {
        points[i].before = check_runs(args, 1, i, anchors);
        points[i].after = check_runs(args, 2, i, anchors);
    }
    pl_compare(points, count, threshold, tests, scratch);
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        lua_newtable(L);
        pl_set_number(L, "change", points[i].change);
        pl_set_number(L, "margin", points[i].margin);
        pl_set_string(L, "verdict", verdicts[points[i].verdict]);
        pl_set_flag(L, "suspect", points[i].suspect);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

void pl_open_stats(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"summarize", summarize}, {"metrics", metrics}, {"activity", activity},
        {"diagnose", diagnose},   {"compare", compare}, {NULL, NULL},
    };
    luaL_newlib(L, functions);
}
