/* pl.laws. Each law is a row of one table: its parameters with their ranges, and its formula. */
#include <math.h>

#include "base/common.h"
#include "bind/modules.h"
#include "laws/gpu.h"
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

static pl_args check_table(lua_State *L, const char *function, const char *const *keys) {
    pl_args args = {L, function};
    if (!lua_istable(L, 1))
        pl_raise_expected(args, 1, "the argument", "a table of named values");
    pl_check_options(args, 1, keys);
    return args;
}

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void read_parameters(pl_args args, const law *self, double *values) {
    const char *keys[MOST_PARAMETERS + 1] = {0};
    for (int i = 0; i < MOST_PARAMETERS; i++)
        keys[i] = self->parameters[i].name;
    if (self->takes_table)
        check_table(args.L, args.function, keys);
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
    pl_args args =
        check_table(L, "pl.laws.karp_flatt_predict", KEYS("serial", "p", "speedup", "at"));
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
    pl_args args = check_table(L, "pl.laws.operation_time",
                               KEYS("serial_ops", "serial_time", "parallel_ops", "parallel_time",
                                    "messages", "message_time", "p", "overlap"));
    pl_operations serial = check_operations(args, "serial_ops", "serial_time");
    pl_operations parallel = check_operations(args, "parallel_ops", "parallel_time");
    pl_operations messages = check_operations(args, "messages", "message_time");
    double p = pl_number_option(args, 1, "p", PL_COUNT_FROM_1, PL_REQUIRED);
    bool overlap = pl_flag_option(args, 1, "overlap");
    return push_result(args, pl_operation_time(serial, parallel, messages, p, overlap));
}

/* The GPU cost models. No product of three of their counts overflows. */
enum { MOST = 1 << 20, WARP = 32, NO_DEFAULT = -1 };

static int64_t count(pl_args args, const char *key, int64_t least, int64_t fallback) {
    bool is_absent = pl_push_option(args.L, 1, key) == LUA_TNIL;
    lua_pop(args.L, 1);
    return is_absent && fallback != NO_DEFAULT ? fallback
                                               : pl_integer_option(args, 1, key, least, MOST);
}

static int occupancy(lua_State *L) {
    pl_args args =
        check_table(L, "pl.laws.occupancy",
                    KEYS("group", "registers", "local_memory", "warp", "unit_warps", "unit_groups",
                         "unit_registers", "unit_local_memory", "register_step", "local_step",
                         "local_reserved", "max_group", "max_registers", "schedulers"));
    pl_gpu_group group = {count(args, "group", 1, NO_DEFAULT), count(args, "registers", 0, 0),
                          count(args, "local_memory", 0, 0)};
    pl_gpu_unit unit = {
        .warp = count(args, "warp", 1, WARP),
        .warps = count(args, "unit_warps", 1, 64),
        .groups = count(args, "unit_groups", 1, 32),
        .registers = count(args, "unit_registers", 1, 65536),
        .local_memory = count(args, "unit_local_memory", 0, 98304),
        .register_step = count(args, "register_step", 1, 256),
        .local_step = count(args, "local_step", 1, 256),
        .local_reserved = count(args, "local_reserved", 0, 0),
        .max_group = count(args, "max_group", 1, 1024),
        .max_registers = count(args, "max_registers", 1, 255),
        .schedulers = count(args, "schedulers", 1, 4),
    };
    pl_occupancy found = pl_gpu_occupancy(unit, group);
    lua_pushnumber(L, found.occupancy);
    lua_pushinteger(L, found.groups);
    lua_pushstring(L, found.limit);
    return 3;
}

static int wave_efficiency(lua_State *L) {
    pl_args args = check_table(L, "pl.laws.wave_efficiency", KEYS("groups", "units", "resident"));
    double groups = pl_number_option(args, 1, "groups", PL_COUNT_FROM_1, PL_REQUIRED);
    double slots = (double)(count(args, "units", 1, NO_DEFAULT) * count(args, "resident", 1, 1));
    double waves = pl_gpu_waves(groups, slots);
    lua_pushnumber(L, groups / (waves * slots));
    pl_push_count(L, waves);
    return 2;
}

static int coalescing(lua_State *L) {
    pl_args args =
        check_table(L, "pl.laws.coalescing", KEYS("stride", "bytes", "offset", "warp", "segment"));
    int64_t stride = count(args, "stride", 1, NO_DEFAULT), bytes = count(args, "bytes", 1, 4);
    int64_t warp = count(args, "warp", 1, WARP), segment = count(args, "segment", 1, 32);
    int64_t segments = pl_gpu_segments(warp, bytes, stride, count(args, "offset", 0, 0), segment);
    lua_pushnumber(L, (double)(warp * bytes) / (double)(segments * segment));
    lua_pushinteger(L, segments);
    return 2;
}

static const double *list(pl_args args, const char *key, pl_domain domain, size_t *length) {
    pl_push_option(args.L, 1, key);
    const double *numbers = pl_check_numbers(args, -1, key, domain, length);
    if (*length == 0)
        pl_raise(args, "%s must not be empty", key);
    return numbers;
}

static int loop_divergence(lua_State *L) {
    pl_args args = check_table(L, "pl.laws.loop_divergence", KEYS("trips", "warp"));
    size_t items, warp = (size_t)count(args, "warp", 1, WARP);
    const double *trips = list(args, "trips", PL_COUNT_FROM_0, &items);
    return push_result(args, pl_gpu_loop_efficiency(trips, items, warp));
}

static int branch_divergence(lua_State *L) {
    pl_args args = check_table(L, "pl.laws.branch_divergence", KEYS("costs", "shares", "warp"));
    size_t paths, share_count;
    const double *costs = list(args, "costs", PL_NON_NEGATIVE, &paths);
    const double *shares = list(args, "shares", PL_FRACTION, &share_count);
    double total = 0, warp = (double)count(args, "warp", 1, WARP);
    for (size_t i = 0; i < share_count; i++)
        total += shares[i];
    if (share_count != paths || total > 1 + 1e-9)
        pl_raise(args, "shares must have one for each cost, and add up to at most 1");
    return push_result(args, pl_gpu_branch_efficiency(costs, shares, paths, warp));
}

#define OFFLOAD_KEYS                                                                               \
    "flops", "flops_power", "bytes", "bytes_power", "host", "device", "bandwidth", "latency"

static pl_offload_model check_offload(pl_args args) {
    pl_offload_model model;
    model.flops = pl_number_option(args, 1, "flops", PL_POSITIVE, PL_REQUIRED);
    model.flops_power = pl_number_option(args, 1, "flops_power", PL_POSITIVE, 1);
    model.bytes = pl_number_option(args, 1, "bytes", PL_NON_NEGATIVE, PL_REQUIRED);
    model.bytes_power = pl_number_option(args, 1, "bytes_power", PL_NON_NEGATIVE, 1);
    model.host = pl_number_option(args, 1, "host", PL_POSITIVE, PL_REQUIRED);
    model.device = pl_number_option(args, 1, "device", PL_POSITIVE, PL_REQUIRED);
    model.bandwidth = pl_number_option(args, 1, "bandwidth", PL_POSITIVE, PL_REQUIRED);
    model.latency = pl_number_option(args, 1, "latency", PL_NON_NEGATIVE, 0);
    return model;
}

static int offload_speedup(lua_State *L) {
    pl_args args = check_table(L, "pl.laws.offload_speedup", KEYS(OFFLOAD_KEYS, "n"));
    pl_offload_model model = check_offload(args);
    double n = pl_number_option(args, 1, "n", PL_POSITIVE, PL_REQUIRED);
    return push_result(args, pl_offload_speedup(&model, n));
}

static int offload_break_even(lua_State *L) {
    pl_args args = check_table(L, "pl.laws.offload_break_even", KEYS(OFFLOAD_KEYS));
    pl_offload_model model = check_offload(args);
    if (model.bytes_power > model.flops_power)
        pl_raise(args, "bytes_power must be at most flops_power, or no gain would last");
    pl_push_count(L, pl_offload_break_even(&model));
    return 1;
}

void pl_open_laws(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"amdahl_limit", amdahl_limit},
        {"amdahl_p", amdahl_p},
        {"amdahl_serial", amdahl_serial},
        {"karp_flatt_speedup", karp_flatt_speedup},
        {"karp_flatt_predict", karp_flatt_predict},
        {"operation_time", operation_time},
        {"occupancy", occupancy},
        {"wave_efficiency", wave_efficiency},
        {"coalescing", coalescing},
        {"loop_divergence", loop_divergence},
        {"branch_divergence", branch_divergence},
        {"offload_speedup", offload_speedup},
        {"offload_break_even", offload_break_even},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    for (size_t i = 0; i < PL_COUNT(laws); i++) {
        lua_pushinteger(L, (lua_Integer)i);
        lua_pushfstring(L, "pl.laws.%s", laws[i].name);
        lua_pushcclosure(L, apply_law, 2);
        lua_setfield(L, -2, laws[i].name);
    }
}
