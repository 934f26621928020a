/* The GPU cost models in pl.laws. */
#include <math.h>

#include "bind/modules.h"
#include "laws/gpu.h"
#include "lua/args.h"
#include "lua/results.h"

/* No product of three such counts overflows. */
enum { MOST = 1 << 20, WARP = 32, NO_DEFAULT = -1 };

static pl_args check_table(lua_State *L, const char *function, const char *const *keys) {
    pl_args args = {L, function};
    if (!lua_istable(L, 1))
        pl_raise_expected(args, 1, "the argument", "a table of named values");
    pl_check_options(args, 1, keys);
    return args;
}

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static int64_t count(pl_args args, const char *key, int64_t least, int64_t fallback) {
    bool is_absent = pl_push_option(args.L, 1, key) == LUA_TNIL;
    lua_pop(args.L, 1);
    return is_absent && fallback != NO_DEFAULT ? fallback
                                               : pl_integer_option(args, 1, key, least, MOST);
}

static int push_ratio(pl_args args, double ratio) {
    if (isnan(ratio))
        pl_raise(args, "these values are too extreme to compute with");
    lua_pushnumber(args.L, ratio);
    return 1;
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
    return push_ratio(args, pl_gpu_loop_efficiency(trips, items, warp));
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
    return push_ratio(args, pl_gpu_branch_efficiency(costs, shares, paths, warp));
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
    return push_ratio(args, pl_offload_speedup(&model, n));
}

static int offload_break_even(lua_State *L) {
    pl_args args = check_table(L, "pl.laws.offload_break_even", KEYS(OFFLOAD_KEYS));
    pl_offload_model model = check_offload(args);
    if (model.bytes_power > model.flops_power)
        pl_raise(args, "bytes_power must be at most flops_power, or no gain would last");
    pl_push_count(L, pl_offload_break_even(&model));
    return 1;
}

void pl_add_gpu_laws(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"occupancy", occupancy},
        {"wave_efficiency", wave_efficiency},
        {"coalescing", coalescing},
        {"loop_divergence", loop_divergence},
        {"branch_divergence", branch_divergence},
        {"offload_speedup", offload_speedup},
        {"offload_break_even", offload_break_even},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
