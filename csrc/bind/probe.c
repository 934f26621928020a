/* The machine's micro-benchmarks, and what its rates allow. */
#include "measure/probe/probe.h"

#include "bind/modules.h"
#include "laws/limits.h"
#include "lua/call.h"
#include "lua/results.h"
#include "lua/team.h"

static const char *const names[] = {"peak",    "clock",  "reading",   "copying",
                                    "latency", "thread", "fork_join", "barrier",
                                    "lock",    "atomic", NULL};
static pl_prober *const probers[PL_COUNT(names) - 1] = {
    pl_probe_peak,   pl_probe_clock,     pl_probe_reading, pl_probe_copying, pl_probe_latency,
    pl_probe_thread, pl_probe_fork_join, pl_probe_barrier, pl_probe_lock,    pl_probe_atomic,
};

/* sample(name, { p, seconds, bytes }) */
static int sample(lua_State *L) {
    pl_args args = {L, "pl.machine"};
    pl_prober *prober = probers[pl_check_choice(args, 1, "the probe", names)];
    pl_watch watch;
    pl_probe probe = {
        .team.backend = pl_run_pthreads,
        .team.p = (int)pl_integer_option(args, 2, "p", 1, PL_MOST_WORKERS),
        .seconds = pl_number_option(args, 2, "seconds", PL_POSITIVE, PL_REQUIRED),
        .bytes = (int64_t)pl_number_option(args, 2, "bytes", PL_COUNT_FROM_1, 1),
    };
    probe.team.places = pl_push_places(L);
    probe.team.stop = pl_watch_for_interrupt(L, &watch);
    pl_error error;
    pl_status status = prober(&probe, &error);
    if (status == PL_NO_MEMORY) /* the machine's size is not the caller's mistake */
        return pl_push_failure(L, &error);
    if (status != PL_OK)
        return pl_report_failure(args, status, &error);
    lua_pushnumber(L, probe.result);
    return 1;
}

static int lanes(lua_State *L) {
    lua_pushinteger(L, PL_FOR_CHOSEN_ISA(pl_widest_loops).lanes);
    return 1;
}

/* rate_at(teams, rates, p) */
static int rate_at(lua_State *L) {
    pl_args args = {L, "probe.rate_at"};
    double p = pl_check_number(args, 3, "p", PL_COUNT_FROM_1);
    size_t count, rate_count;
    const double *teams = pl_check_numbers(args, 1, "teams", PL_COUNT_FROM_1, &count);
    const double *rates = pl_check_numbers(args, 2, "rates", PL_POSITIVE, &rate_count);
    luaL_argcheck(L, count > 0 && count == rate_count, 2, "one rate for each team");
    lua_pushnumber(L, pl_rate_at(teams, rates, count, p));
    return 1;
}

static pl_work check_work(pl_args args, int index) {
    return (pl_work){pl_number_option(args, index, "flops", PL_NON_NEGATIVE, PL_REQUIRED),
                     pl_number_option(args, index, "bytes", PL_NON_NEGATIVE, PL_REQUIRED),
                     pl_number_option(args, index, "written", PL_NON_NEGATIVE, 0)};
}

static pl_rates check_rates(pl_args args, int index) {
    return (pl_rates){pl_number_option(args, index, "peak", PL_POSITIVE, PL_REQUIRED),
                      pl_number_option(args, index, "bandwidth", PL_POSITIVE, PL_REQUIRED),
                      pl_number_option(args, index, "copy_bandwidth", PL_POSITIVE, 0),
                      pl_number_option(args, index, "clock", PL_POSITIVE, 0)};
}

/* least_times(work, rates) */
static int least_times(lua_State *L) {
    pl_args args = {L, "study:roofline"};
    pl_work work = check_work(args, 1);
    pl_rates rates = check_rates(args, 2);
    lua_pushnumber(L, pl_arithmetic_time(work, rates));
    lua_pushnumber(L, pl_transfer_time(work, rates));
    return 2;
}

/* team_time(work, time, serial, the run's rates, one worker's, the team's) */
static int team_time(lua_State *L) {
    pl_args args = {L, "machine:predict"};
    pl_single_run run = {pl_check_number(args, 2, "time", PL_POSITIVE),
                         pl_check_number(args, 3, "serial", PL_NON_NEGATIVE), check_rates(args, 4)};
    lua_pushnumber(
        L, pl_team_time(check_work(args, 1), run, check_rates(args, 5), check_rates(args, 6)));
    return 1;
}

void pl_open_probe(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"sample", sample},           {"lanes", lanes},         {"rate_at", rate_at},
        {"least_times", least_times}, {"team_time", team_time}, {NULL, NULL},
    };
    luaL_newlib(L, functions);
}
