/* The machine's load during a run, for pl.measure. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "bind/modules.h"
#include "bind/process.h"
#include "lua/args.h"
#include "lua/results.h"
#include "measure/load.h"
#include "stats/disturbance.h"

#define WAIT_LOG "parlab.wait_log"

static int new_log(lua_State *L) {
    memset(lua_newuserdatauv(L, sizeof(pl_wait_log), 0), 0, sizeof(pl_wait_log));
    luaL_setmetatable(L, WAIT_LOG);
    return 1;
}

/* own_waits(log) */
static int own_waits(lua_State *L) {
    pl_wait_log *log = luaL_checkudata(L, 1, WAIT_LOG);
    pl_log_waits(log, getpid());
    pl_push_waits(L, log->total);
    return 1;
}

/* read(confine) */
static int read_load(lua_State *L) {
    pl_load load;
    if (!pl_read_load((int)fmin(1 << 20, fmax(0, luaL_optnumber(L, 1, 0))), &load))
        return 0;
    lua_createtable(L, 0, 7);
    pl_set_number(L, "time", pl_clock());
    pl_set_number(L, "own", pl_family_cpu_clock());
    pl_set_integer(L, "processors", load.processors);
    pl_set_number(L, "busy", load.busy);
    pl_set_number(L, "idle", load.idle);
    pl_set_number(L, "stolen", load.stolen);
    pl_set_number(L, "pressure", load.pressure);
    return 1;
}

static double field(lua_State *L, int index, const char *key) {
    return pl_number_option((pl_args){L, "pl.measure"}, index, key, PL_FINITE, NAN);
}

/* Between the readings at stack indices 1 and 2. */
static pl_usage check_usage(lua_State *L) {
    return (pl_usage){
        .time = fmax(1e-9, field(L, 2, "time") - field(L, 1, "time")),
        .processors = field(L, 2, "processors"),
        .busy = field(L, 2, "busy") - field(L, 1, "busy"),
        .idle = field(L, 2, "idle") - field(L, 1, "idle"),
        .stolen = field(L, 2, "stolen") - field(L, 1, "stolen"),
        .own = field(L, 2, "own") - field(L, 1, "own"),
        .pressure = field(L, 2, "pressure") - field(L, 1, "pressure"),
    };
}

/* others(before, after) */
static int others(lua_State *L) {
    pl_usage usage = check_usage(L);
    lua_pushnumber(L, pl_others_load(&usage));
    return 1;
}

/* judge(before, after, run, others) */
static int judge(lua_State *L) {
    static const char *const disturbers[] = {NULL, "processes", "hypervisor"};
    pl_usage usage = check_usage(L);
    pl_run_waits run = {
        .p = field(L, 3, "p"),
        .time = field(L, 3, "time"),
        .elapsed = field(L, 3, "elapsed"),
        .cpu = field(L, 3, "cpu"),
        .ran = field(L, 3, "ran"),
        .waited = field(L, 3, "waited"),
        .turns = field(L, 3, "turns"),
    };
    pl_disturbance found =
        pl_judge_disturbance(&run, &usage, luaL_optnumber(L, 4, pl_others_load(&usage)));
    lua_createtable(L, 0, 4);
    pl_set_number(L, "waited", found.waited);
    pl_set_number(L, "others", found.others);
    pl_set_number(L, "stolen", found.stolen);
    pl_set_string(L, "by", disturbers[found.by]);
    return 1;
}

/* pause(seconds). A signal cuts it short, so Ctrl-C is not held up. */
static int pause_for(lua_State *L) {
    double seconds = pl_check_number((pl_args){L, "pl.measure"}, 1, "seconds", PL_POSITIVE);
    double whole = floor(fmin(seconds, 1e6));
    nanosleep(&(struct timespec){(time_t)whole, (long)(1e9 * fmod(seconds, 1))}, NULL);
    return 0;
}

void pl_open_load(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"new_log", new_log}, {"own_waits", own_waits}, {"read", read_load}, {"others", others},
        {"judge", judge},     {"pause", pause_for},     {NULL, NULL},
    };
    luaL_newmetatable(L, WAIT_LOG);
    lua_pop(L, 1);
    luaL_newlib(L, functions);
}
