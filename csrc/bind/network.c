/* The mathematics of pl.network. Each function takes the name of the user's function, and then a
 * network: a table that lua/parlab/network/model.lua describes. */
#include <math.h>
#include <string.h>

#include "bind/modules.h"
#include "laws/communication.h"
#include "lua/args.h"
#include "lua/results.h"

enum { SELF = 2, FIRST };

static pl_args begin(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    lua_settop(L, FIRST + 2);
    if (pl_push_option(L, SELF, "topology") == LUA_TNIL)
        pl_raise(args, "call it on a network, with a colon");
    lua_pop(L, 1);
    return args;
}

static pl_network read_sides(pl_args args, pl_shape shape) {
    size_t count;
    const double *sides = pl_check_numbers(args, -1, "sides", PL_COUNT_FROM_1, &count);
    if (count < 1 || count > PL_MOST_AXES)
        pl_raise(args, "sides must have from 1 to %d numbers", PL_MOST_AXES);
    pl_network network = {shape, 1, .axes = (int)count};
    for (size_t i = 0; i < count; i++) {
        if ((double)network.p * sides[i] > (double)PL_MOST_PROCESSORS)
            pl_raise(args, "a network has at most 2^%d processors", PL_MOST_AXES);
        network.side[i] = (int64_t)sides[i];
        network.p *= network.side[i];
    }
    return network;
}

static pl_network check_network(pl_args args) {
    pl_shape shape = (pl_shape)pl_choice_option(args, SELF, "topology", pl_shape_names, PL_RING);
    if (pl_push_option(args.L, SELF, "sides") != LUA_TNIL)
        return read_sides(args, shape);
    if (pl_push_option(args.L, SELF, "p") == LUA_TNIL)
        pl_raise(args, "this network has no size: give it p, or call network:at(p) first");
    int64_t p = pl_check_integer(args, -1, "p", 1, PL_MOST_PROCESSORS), parameter = 0;
    if (shape == PL_FAT_TREE)
        parameter = pl_integer_option(args, SELF, "arity", 2, PL_MOST_ARITY);
    else if (shape == PL_MESH || shape == PL_TORUS)
        parameter = pl_integer_option(args, SELF, "dimensions", 1, PL_MOST_AXES);
    return pl_network_for(shape, p, (int)parameter);
}

static pl_link check_link(pl_args args) {
    if (pl_push_option(args.L, SELF, "bandwidth") == LUA_TNIL)
        pl_raise(args, "this network has no speeds: give it a latency and a bandwidth, or a link");
    return (pl_link){
        pl_number_option(args, SELF, "latency", PL_NON_NEGATIVE, PL_REQUIRED),
        pl_number_option(args, SELF, "bandwidth", PL_POSITIVE, PL_REQUIRED),
        pl_number_option(args, SELF, "hop_latency", PL_NON_NEGATIVE, 0),
        (pl_switching)pl_choice_option(args, SELF, "switching", pl_switching_names, PL_CUT_THROUGH),
        pl_number_option(args, SELF, "header", PL_NON_NEGATIVE, PL_REQUIRED),
        pl_number_option(args, SELF, "flit", PL_NON_NEGATIVE, PL_REQUIRED),
    };
}

static int metrics(lua_State *L) {
    pl_network network = check_network(begin(L));
    pl_network_metrics found = pl_measure_network(&network);
    lua_newtable(L);
    pl_set_count(L, "processors", found.processors);
    pl_set_count(L, "switches", found.switches);
    pl_set_count(L, "links", found.links);
    pl_set_count(L, "degree", found.degree);
    pl_set_count(L, "diameter", found.diameter);
    pl_set_count(L, "bisection_width", found.bisection_width);
    pl_set_number(L, "mean_distance", found.mean_distance);
    lua_createtable(L, network.axes, 0);
    for (int axis = 0; axis < network.axes; axis++)
        pl_set_item(L, axis + 1, network.side[axis]);
    lua_setfield(L, -2, "sides");
    return 1;
}

/* Routes take a step for each link, and must end within a few seconds. */
static void require_few_hops(pl_args args, double hops, int power) {
    if (hops > ldexp(1, power))
        pl_raise(args, "this could take more than 2^%d hops, which are too many to follow", power);
}

static int route(lua_State *L) {
    pl_args args = begin(L);
    pl_network network = check_network(args);
    int64_t at = pl_check_integer(args, FIRST, "from", 0, network.p - 1),
            to = pl_check_integer(args, FIRST + 1, "to", 0, network.p - 1);
    lua_newtable(L);
    for (lua_Integer i = 1;; i++, at = pl_next_hop(&network, at, to).node) {
        require_few_hops(args, (double)i, 22);
        pl_set_item(L, i, at);
        if (at == to)
            return 1;
    }
}

typedef struct {
    double *loads;
    int64_t count;           /* of those */
    double longest, largest; /* route and flow */
} traffic;

static void add_flow(traffic *self, const pl_network *network, int64_t from, int64_t to,
                     double bytes) {
    int64_t hops = pl_add_flow(network, from, to, bytes, self->loads);
    self->longest = fmax(self->longest, (double)hops);
    self->largest = fmax(self->largest, hops > 0 ? bytes : 0);
}

static void add_listed_flows(pl_args args, traffic *self, const pl_network *network, double bytes) {
    lua_State *L = args.L;
    for (lua_Integer i = 1; lua_rawgeti(L, FIRST, i) != LUA_TNIL; i++) {
        int flow = lua_gettop(L);
        if (!lua_istable(L, flow))
            pl_raise_expected(args, flow, "each flow", "{from, to} or {from, to, bytes}");
        for (int field = 1; field <= 3; field++)
            lua_rawgeti(L, flow, field);
        int64_t from = pl_check_integer(args, flow + 1, "each flow's from", 0, network->p - 1),
                to = pl_check_integer(args, flow + 2, "each flow's to", 0, network->p - 1);
        add_flow(self, network, from, to,
                 lua_isnil(L, flow + 3)
                     ? bytes
                     : pl_check_number(args, flow + 3, "each flow's bytes", PL_NON_NEGATIVE));
        lua_settop(L, flow - 1);
    }
}

static void push_loads(lua_State *L, const traffic *self, const pl_network *network) {
    int64_t busiest = 0, used = 0, ports = pl_network_ports(network);
    double total = 0;
    for (int64_t i = 0; i < self->count; i++) {
        busiest = self->loads[i] > self->loads[busiest] ? i : busiest;
        used += self->loads[i] > 0;
        total += self->loads[i];
    }
    lua_newtable(L);
    pl_set_count(L, "most", self->loads[busiest]);
    pl_set_count(L, "total", total);
    pl_set_count(L, "longest", self->longest);
    pl_set_count(L, "largest", self->largest);
    pl_set_integer(L, "links", used);
    if (used > 0) {
        pl_set_integer(L, "from", busiest / ports);
        pl_set_integer(L, "to", pl_follow_link(network, busiest / ports, busiest % ports));
    }
}

/* load(fn, network, flows, bytes); without a list of flows, from everyone to everyone. */
static int load(lua_State *L) {
    pl_args args = begin(L);
    pl_network network = check_network(args);
    pl_network_metrics found = pl_measure_network(&network);
    double bytes = pl_check_number(args, FIRST + 1, "bytes", PL_NON_NEGATIVE),
           p = (double)network.p;
    double ports = (found.processors + found.switches) * (double)pl_network_ports(&network);
    bool is_listed = lua_istable(L, FIRST);
    require_few_hops(args, (is_listed ? (double)lua_rawlen(L, FIRST) : p * p) * found.diameter, 28);
    traffic self = {pl_push_room(args, ports * sizeof(double), "the links' loads"), (int64_t)ports,
                    0, 0};
    memset(self.loads, 0, (size_t)self.count * sizeof(double));
    if (is_listed)
        add_listed_flows(args, &self, &network, bytes);
    for (int64_t pair = 0; !is_listed && pair < network.p * network.p; pair++)
        add_flow(&self, &network, pair / network.p, pair % network.p, bytes);
    push_loads(L, &self, &network);
    return 1;
}

/* message(fn, network, bytes, hops) */
static int message(lua_State *L) {
    pl_args args = begin(L);
    pl_link link = check_link(args);
    double bytes = pl_check_number(args, FIRST, "bytes", PL_NON_NEGATIVE);
    double hops = pl_check_number(args, FIRST + 1, "hops", PL_COUNT_FROM_0);
    lua_pushnumber(L, pl_message_time(&link, bytes, hops, 1));
    return 1;
}

static int collective(lua_State *L) {
    pl_args args = begin(L);
    pl_network network = check_network(args);
    pl_link link = check_link(args);
    pl_collective kind =
        (pl_collective)pl_check_choice(args, FIRST, "collective", pl_collective_names);
    double bytes = kind == PL_BARRIER && lua_isnil(L, FIRST + 1)
                       ? 0
                       : pl_check_number(args, FIRST + 1, "bytes", PL_NON_NEGATIVE);
    lua_pushnumber(L, pl_collective_time(&network, &link, kind, bytes));
    return 1;
}

static int superstep(lua_State *L) {
    static const char *const known[] = {"work", "bytes", NULL};
    pl_args args = begin(L);
    pl_network network = check_network(args);
    pl_link link = check_link(args);
    pl_check_options(args, FIRST, known);
    pl_bsp bsp = pl_bsp_parameters(&network, &link);
    lua_pushnumber(L, pl_number_option(args, FIRST, "work", PL_NON_NEGATIVE, 0) +
                          pl_number_option(args, FIRST, "bytes", PL_NON_NEGATIVE, 0) * bsp.gap +
                          bsp.barrier);
    lua_pushnumber(L, bsp.gap);
    lua_pushnumber(L, bsp.barrier);
    return 3;
}

static int halo(lua_State *L) {
    static const char *const known[] = {"n", "bytes", "depth", "partition", NULL};
    static const char *const partitions[] = {"tiles", "rows", "columns", NULL};
    pl_args args = begin(L);
    pl_network network = check_network(args);
    pl_link link = check_link(args);
    pl_check_options(args, FIRST, known);
    double n = pl_number_option(args, FIRST, "n", PL_POSITIVE, PL_REQUIRED);
    double bytes = pl_number_option(args, FIRST, "bytes", PL_POSITIVE, sizeof(double));
    double depth = pl_number_option(args, FIRST, "depth", PL_COUNT_FROM_1, 1);
    bool on_strips = pl_choice_option(args, FIRST, "partition", partitions, 0) > 0;
    lua_pushnumber(L, pl_halo_time(&network, &link, n, bytes * depth, on_strips));
    return 1;
}

/* fit(fn, bytes, times) gives the latency, the bandwidth and the largest relative error. */
static int fit(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    lua_settop(L, 3);
    size_t count, times;
    const double *bytes = pl_check_numbers(args, 2, "bytes", PL_NON_NEGATIVE, &count);
    const double *seconds = pl_check_numbers(args, 3, "time", PL_POSITIVE, &times);
    if (count != times)
        pl_raise(args, "bytes and time must be equally long");
    bool sizes_differ = false;
    for (size_t i = 1; i < count; i++)
        sizes_differ = sizes_differ || bytes[i] != bytes[0];
    if (!sizes_differ)
        pl_raise(args, "it takes messages of at least two sizes");
    pl_link link;
    double error = pl_fit_link(bytes, seconds, count, &link);
    if (!isfinite(link.bandwidth))
        pl_raise(args, "the times do not rise with the size: time larger messages");
    lua_pushnumber(L, link.latency);
    lua_pushnumber(L, link.bandwidth);
    lua_pushnumber(L, error);
    return 3;
}

void pl_open_network(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"metrics", metrics},
        {"route", route},
        {"load", load},
        {"message", message},
        {"collective", collective},
        {"superstep", superstep},
        {"halo", halo},
        {"fit", fit},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    pl_set_words(L, "topologies", pl_shape_names);
    pl_set_words(L, "switchings", pl_switching_names);
}
