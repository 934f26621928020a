/* pl.laws. Each law is a row of one table: its parameters with their ranges, and its formula. */
#include <math.h>

#include "base/common.h"
#include "bind/modules.h"
#include "laws/hardware.h"
#include "laws/speedup.h"
#include "lua/args.h"
#include "lua/results.h"

enum { MOST_PARAMETERS = 5 };

typedef struct {
    const char *name;
    pl_domain domain;
    double fallback; /* 0 where it is required */
} parameter;

typedef struct {
    const char *name;
    bool takes_table;
    /* The one that is set says how many parameters there are. */
    double (*of_2)(double, double);
    double (*of_3)(double, double, double);
    double (*of_4)(double, double, double, double);
    double (*of_5)(double, double, double, double, double);
    parameter parameters[MOST_PARAMETERS];
} law;

// clang-format off
#define REQUIRED(name, domain) {name, domain, 0}
#define ONE_BY_DEFAULT(name) {name, PL_POSITIVE, 1}
#define SERIAL REQUIRED("serial", PL_FRACTION)
#define SPEEDUP REQUIRED("speedup", PL_POSITIVE)
#define P REQUIRED("p", PL_COUNT_FROM_1)
#define T1 REQUIRED("t1", PL_POSITIVE)
#define TP REQUIRED("tp", PL_POSITIVE)
#define USL REQUIRED("contention", PL_FRACTION), REQUIRED("coherency", PL_NON_NEGATIVE)
#define ROOFS REQUIRED("peak", PL_POSITIVE), REQUIRED("bandwidth", PL_POSITIVE)

static const law laws[] = {
    {"speedup", .of_2 = pl_speedup, .parameters = {T1, TP}},
    {"efficiency", .of_2 = pl_efficiency, .parameters = {SPEEDUP, P}},
    {"cost", .of_2 = pl_cost, .parameters = {TP, P}},
    {"total_overhead", .of_3 = pl_total_overhead, .parameters = {T1, TP, P}},
    {"amdahl", .of_2 = pl_amdahl, .parameters = {SERIAL, REQUIRED("p", PL_COUNT_OR_HUGE)}},
    {"gustafson", .of_2 = pl_gustafson, .parameters = {SERIAL, P}},
    {"sun_ni", .of_3 = pl_sun_ni, .parameters = {SERIAL, P, REQUIRED("growth", PL_POSITIVE)}},
    {"usl", .of_3 = pl_usl, .parameters = {USL, P}},
    {"usl_peak", .of_2 = pl_usl_peak, .parameters = {USL}},
    {"karp_flatt", .of_2 = pl_karp_flatt, .parameters = {SPEEDUP, REQUIRED("p", PL_COUNT_FROM_2)}},
    {"flops_per_watt", .of_2 = pl_flops_per_watt,
     .parameters = {REQUIRED("flops", PL_NON_NEGATIVE), REQUIRED("watts", PL_POSITIVE)}},
    {"peak_flops", .takes_table = true, .of_5 = pl_peak_flops,
     .parameters = {ONE_BY_DEFAULT("chips"), ONE_BY_DEFAULT("cores"),
                    ONE_BY_DEFAULT("vector_width"), ONE_BY_DEFAULT("flops_per_cycle"),
                    REQUIRED("clock", PL_POSITIVE)}},
    {"peak_bandwidth", .takes_table = true, .of_4 = pl_peak_bandwidth,
     .parameters = {ONE_BY_DEFAULT("channels"), REQUIRED("clock", PL_POSITIVE),
                    ONE_BY_DEFAULT("transfers_per_cycle"), REQUIRED("bus_bits", PL_POSITIVE)}},
    {"roofline", .takes_table = true, .of_3 = pl_roofline,
     .parameters = {ROOFS, REQUIRED("intensity", PL_NON_NEGATIVE)}},
    {"ridge_point", .takes_table = true, .of_2 = pl_ridge_point, .parameters = {ROOFS}},
};
// clang-format on

static void check_table(pl_args args, const char *const *keys) {
    if (!lua_istable(args.L, 1))
        pl_raise_expected(args, 1, "the argument", "a table of named values");
    pl_check_options(args, 1, keys);
}

static void read_parameters(pl_args args, const law *self, double *values) {
    const char *keys[MOST_PARAMETERS + 1] = {0};
    for (int i = 0; i < MOST_PARAMETERS; i++)
        keys[i] = self->parameters[i].name;
    if (self->takes_table)
        check_table(args, keys);
    for (int i = 0; keys[i]; i++) {
        parameter wanted = self->parameters[i];
        double fallback = wanted.fallback == 0 ? PL_REQUIRED : wanted.fallback;
        values[i] = self->takes_table ? pl_number_option(args, 1, keys[i], wanted.domain, fallback)
                                      : pl_check_number(args, i + 1, keys[i], wanted.domain);
    }
}

static int push_result(pl_args args, double result) {
    if (isnan(result))
        pl_raise(args, "these values are too extreme to compute with");
    lua_pushnumber(args.L, result);
    return 1;
}

static int apply_law(lua_State *L) {
    const law *self = &laws[lua_tointeger(L, lua_upvalueindex(1))];
    pl_args args = {L, lua_tostring(L, lua_upvalueindex(2))};
    double x[MOST_PARAMETERS] = {0};
    read_parameters(args, self, x);
    return push_result(args, self->of_2   ? self->of_2(x[0], x[1])
                             : self->of_3 ? self->of_3(x[0], x[1], x[2])
                             : self->of_4 ? self->of_4(x[0], x[1], x[2], x[3])
                                          : self->of_5(x[0], x[1], x[2], x[3], x[4]));
}

/* The laws below have conditions or results that a row cannot express. */

static int amdahl_limit(lua_State *L) {
    pl_args args = {L, "pl.laws.amdahl_limit"};
    return push_result(args, pl_amdahl(pl_check_number(args, 1, "serial", PL_FRACTION), INFINITY));
}

static int amdahl_p(lua_State *L) {
    pl_args args = {L, "pl.laws.amdahl_p"};
    double serial = pl_check_number(args, 1, "serial", PL_FRACTION);
    pl_push_count(L, pl_amdahl_p(serial, pl_check_number(args, 2, "speedup", PL_POSITIVE)));
    return 1;
}

static int amdahl_serial(lua_State *L) {
    pl_args args = {L, "pl.laws.amdahl_serial"};
    double speedup = pl_check_number(args, 1, "speedup", PL_POSITIVE);
    double p = pl_check_number(args, 2, "p", PL_COUNT_OR_HUGE);
    if (speedup > p)
        pl_raise_expected(args, 1, "speedup", "at most p under Amdahl's law");
    return push_result(args, speedup <= 1 ? 1 : pl_karp_flatt(speedup, p));
}

static int push_speedup(pl_args args, double metric, double p) {
    double speedup = pl_amdahl(metric, p);
    if (!(speedup > 0 && isfinite(speedup)))
        pl_raise(args, "no speedup on %I processors has a Karp-Flatt metric that far below 0",
                 (lua_Integer)p);
    return push_result(args, speedup);
}

static int karp_flatt_speedup(lua_State *L) {
    pl_args args = {L, "pl.laws.karp_flatt_speedup"};
    double metric = pl_check_number(args, 1, "metric", PL_FINITE);
    return push_speedup(args, metric, pl_check_number(args, 2, "p", PL_COUNT_FROM_1));
}

static int karp_flatt_predict(lua_State *L) {
    pl_args args = {L, "pl.laws.karp_flatt_predict"};
    check_table(args, (const char *const[]){"serial", "p", "speedup", "at", NULL});
    double serial = pl_number_option(args, 1, "serial", PL_FRACTION, PL_REQUIRED);
    double p = pl_number_option(args, 1, "p", PL_COUNT_FROM_2, PL_REQUIRED);
    double speedup = pl_number_option(args, 1, "speedup", PL_POSITIVE, PL_REQUIRED);
    double at = pl_number_option(args, 1, "at", PL_COUNT_FROM_1, PL_REQUIRED);
    if (speedup > pl_amdahl(serial, p) * (1 + 1e-9))
        pl_raise(args, "the speedup is above what Amdahl's law allows for this serial fraction, "
                       "so the overhead would be negative");
    double metric = pl_karp_flatt_extrapolate(serial, p, speedup, at);
    push_speedup(args, metric, at);
    lua_pushnumber(L, metric);
    return 2;
}

/* Operations without their time are a mistake, not free. */
static pl_operations check_operations(pl_args args, const char *count_key, const char *time_key) {
    double count = pl_number_option(args, 1, count_key, PL_NON_NEGATIVE, 0);
    return (pl_operations){
        count, pl_number_option(args, 1, time_key, PL_NON_NEGATIVE, count > 0 ? PL_REQUIRED : 0)};
}

static int operation_time(lua_State *L) {
    pl_args args = {L, "pl.laws.operation_time"};
    check_table(args,
                (const char *const[]){"serial_ops", "serial_time", "parallel_ops", "parallel_time",
                                      "messages", "message_time", "p", "overlap", NULL});
    pl_operations serial = check_operations(args, "serial_ops", "serial_time");
    pl_operations parallel = check_operations(args, "parallel_ops", "parallel_time");
    pl_operations messages = check_operations(args, "messages", "message_time");
    double p = pl_number_option(args, 1, "p", PL_COUNT_FROM_1, PL_REQUIRED);
    bool overlap = pl_flag_option(args, 1, "overlap");
    return push_result(args, pl_operation_time(serial, parallel, messages, p, overlap));
}

void pl_open_laws(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"amdahl_limit", amdahl_limit},
        {"amdahl_p", amdahl_p},
        {"amdahl_serial", amdahl_serial},
        {"karp_flatt_speedup", karp_flatt_speedup},
        {"karp_flatt_predict", karp_flatt_predict},
        {"operation_time", operation_time},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    pl_add_gpu_laws(L);
    for (size_t i = 0; i < PL_COUNT(laws); i++) {
        lua_pushinteger(L, (lua_Integer)i);
        lua_pushfstring(L, "pl.laws.%s", laws[i].name);
        lua_pushcclosure(L, apply_law, 2);
        lua_setfield(L, -2, laws[i].name);
    }
}
