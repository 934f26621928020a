/* Building a task graph, and analysing it. */
#include "bind/graph.h"

#include <math.h>
#include <string.h>

#include "bind/modules.h"
#include "dag/paths.h"
#include "dag/width.h"
#include "lua/interrupt.h"
#include "lua/results.h"

#define METATABLE "parlab.core.graph"

/* It keeps every sum of costs finite. */
static const double MOST_COST = 1e80;

#define PUSH_LIST(args, count, type)                                                               \
    ((type *)pl_push_room(args, (double)(count) * sizeof(type), "the graph"))

const pl_graph *pl_check_graph(lua_State *L, pl_args *args) {
    *args = (pl_args){L, luaL_checkstring(L, 1)};
    return luaL_checkudata(L, 2, METATABLE);
}

void pl_check_graph_status(pl_args args, pl_status status) {
    if (status == PL_STOPPED)
        pl_raise_interrupted(args);
    if (status != PL_OK)
        pl_raise_kind(args, PL_OUT_OF_MEMORY, NULL, "not enough memory for this graph");
}

void pl_push_integers(lua_State *L, const int32_t *values, int32_t count, int offset) {
    lua_createtable(L, count, 0);
    for (int32_t i = 0; i < count; i++)
        pl_set_item(L, i + 1, values[i] + offset);
}

static void set_integers(lua_State *L, const char *key, const int32_t *values, int32_t count,
                         int offset) {
    pl_push_integers(L, values, count, offset);
    lua_setfield(L, -2, key);
}

double pl_check_memory(pl_args args, int index, const pl_graph *graph, int32_t p) {
    double memory = lua_isnil(args.L, index)
                        ? INFINITY
                        : pl_check_number(args, index, "memory", PL_POSITIVE_OR_HUGE);
    if (pl_most_cores(graph) > p || (graph->resources && graph->resources->most_memory > memory))
        pl_raise(args, "a task needs more than there is");
    return memory;
}

static size_t schedule_bytes(const pl_graph *graph) {
    return 2 * sizeof(double) * (size_t)graph->tasks +
           sizeof(int32_t) * (size_t)pl_total_cores(graph);
}

pl_schedule pl_to_schedule(lua_State *L, int index, const pl_graph *graph) {
    double *times = lua_touserdata(L, index);
    luaL_argcheck(L, times && lua_rawlen(L, index) == schedule_bytes(graph), index, "no schedule");
    return (pl_schedule){(int32_t *)(times + 2 * (int64_t)graph->tasks), times,
                         times + graph->tasks, 0};
}

pl_schedule pl_push_schedule(pl_args args, const pl_graph *graph) {
    size_t bytes = schedule_bytes(graph);
    memset(pl_push_room(args, (double)bytes, "the schedule"), 0, bytes);
    return pl_to_schedule(args.L, -1, graph);
}

void pl_set_schedule(lua_State *L, const pl_schedule *schedule, const pl_graph *graph) {
    set_integers(L, "worker", schedule->worker, graph->tasks, 1);
    pl_set_numbers(L, "start", schedule->start, (size_t)graph->tasks);
    pl_set_numbers(L, "finish", schedule->finish, (size_t)graph->tasks);
    if (pl_most_cores(graph) == 1)
        return;
    lua_newtable(L);
    for (pl_task t = 0; t < graph->tasks; t++) {
        if (pl_cores_of(graph, t) == 1)
            continue;
        pl_push_integers(L, schedule->worker + pl_worker_index(graph, t, 1),
                         pl_cores_of(graph, t) - 1, 1);
        lua_rawseti(L, -2, t + 1);
    }
    lua_setfield(L, -2, "helpers");
}

static int32_t check_length(pl_args args, int list, const char *what, int32_t most) {
    luaL_checktype(args.L, list, LUA_TTABLE);
    if (lua_rawlen(args.L, list) > (lua_Unsigned)most)
        pl_raise(args, "a graph can have at most %d %s", most, what);
    return (int32_t)lua_rawlen(args.L, list);
}

static const pl_task *check_ends(pl_args args, int list, int32_t count, int32_t tasks) {
    pl_task *ends = PUSH_LIST(args, count, pl_task);
    for (int32_t i = 0; i < count; i++) {
        lua_rawgeti(args.L, list, i + 1);
        lua_Integer end = lua_tointeger(args.L, -1);
        luaL_argcheck(args.L, end >= 1 && end <= tasks, list, "no such task");
        ends[i] = (pl_task)end - 1;
        lua_pop(args.L, 1);
    }
    return ends;
}

/* Pops a cost, or what stands for none. */
static double pop_cost(pl_args args, double fallback) {
    double cost =
        lua_toboolean(args.L, -1) ? pl_check_number(args, -1, "a cost", PL_NON_NEGATIVE) : fallback;
    if (cost > MOST_COST)
        pl_raise_expected(args, -1, "a cost", "at most 1e80");
    lua_pop(args.L, 1);
    return cost;
}

static const double *check_delays(pl_args args, int list, int32_t count) {
    if (lua_isnil(args.L, list))
        return NULL;
    luaL_checktype(args.L, list, LUA_TTABLE);
    double *delays = PUSH_LIST(args, count, double);
    bool any = false;
    for (int32_t i = 0; i < count; i++) {
        lua_rawgeti(args.L, list, i + 1);
        delays[i] = pop_cost(args, 0);
        any = any || delays[i] > 0;
    }
    return any ? delays : NULL;
}

static void read_costs(pl_args args, int list, pl_graph *graph) {
    lua_State *L = args.L;
    for (pl_task t = 0; t < graph->tasks; t++) {
        bool is_list = lua_rawgeti(L, list, t + 1) == LUA_TTABLE;
        double *each = graph->costs + (int64_t)t * graph->processors;
        graph->cost[t] = is_list ? INFINITY : pop_cost(args, 1);
        for (int32_t i = 0; i < graph->processors; i++) {
            if (is_list)
                lua_rawgeti(L, -1, i + 1);
            each[i] = is_list ? pop_cost(args, 1) : graph->cost[t];
            graph->cost[t] = fmin(graph->cost[t], each[i]);
        }
        lua_pop(L, is_list);
    }
}

static int32_t count_at(pl_args args, int list, int32_t position, const char *what, int32_t most,
                        int32_t fallback) {
    int64_t count = lua_rawgeti(args.L, list, position) == LUA_TNIL
                        ? fallback
                        : pl_check_integer(args, -1, what, 1, most);
    lua_pop(args.L, 1);
    return (int32_t)count;
}

/* From `cores` on, the stack has the tasks' cores, pools and memory, and the pools' depths. */
static void read_resources(pl_args args, int cores, void *room, pl_graph *graph) {
    int pools = cores + 1, memory = cores + 2, depths = cores + 3;
    for (int list = cores; list < depths; list++)
        luaL_checktype(args.L, list, LUA_TTABLE);
    int32_t pool_count = (int32_t)lua_rawlen(args.L, depths);
    pl_resources *resources = pl_lay_out_resources(room, graph->tasks, pool_count);
    for (int32_t i = 1; i <= pool_count; i++)
        resources->pools[i].depth = count_at(args, depths, i, "a depth", INT32_MAX, INT32_MAX);
    for (pl_task t = 0; t < graph->tasks; t++) {
        pl_needs *needs = &resources->needs[t];
        needs->cores = count_at(args, cores, t + 1, "cores", PL_MOST_TASKS, 1);
        needs->pool = count_at(args, pools, t + 1, "a pool", pool_count, PL_NO_POOL);
        lua_rawgeti(args.L, memory, t + 1);
        needs->memory = pop_cost(args, 0);
    }
    if (pl_attach_resources(graph, resources) != PL_OK)
        pl_raise(args, "the tasks of a graph can need at most %d cores in all", PL_MOST_TASKS);
}

/* build(fn, costs, processors, from, to, communication, cores, pools, memory, depths) */
static int build(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    lua_settop(L, 10);
    int32_t tasks = check_length(args, 2, "tasks", PL_MOST_TASKS), cycle = 0;
    int32_t processors =
        (int32_t)pl_check_integer(args, 3, "the number of processors", 0, PL_MOST_TASKS);
    pl_edges edges = {.count = check_length(args, 4, "edges", PL_MOST_EDGES)};
    luaL_checktype(L, 5, LUA_TTABLE);
    edges.from = check_ends(args, 4, edges.count, tasks);
    edges.to = check_ends(args, 5, edges.count, tasks);
    edges.delay = check_delays(args, 6, edges.count);
    bool has_resources = !lua_isnil(L, 7);
    double own_bytes = 8 * ceil(pl_graph_bytes(tasks, processors, &edges) / 8), bytes = own_bytes;
    if (has_resources)
        bytes += pl_resources_bytes(tasks, check_length(args, 10, "pools", PL_MOST_TASKS));
    char *room = pl_push_room(args, bytes, "the graph");
    pl_graph *graph = pl_lay_out_graph(room, tasks, processors, &edges);
    read_costs(args, 2, graph);
    if (has_resources)
        read_resources(args, 7, room + (size_t)own_bytes, graph);
    pl_status status = pl_connect_graph(graph, &edges, &cycle);
    if (status == PL_INVALID) {
        lua_pushnil(L);
        pl_push_integers(L, graph->order, cycle, 1);
        return 2;
    }
    pl_check_graph_status(args, status);
    luaL_setmetatable(L, METATABLE);
    return 1;
}

static int analyze(lua_State *L) {
    pl_args args;
    const pl_graph *graph = pl_check_graph(L, &args);
    int32_t n = graph->tasks;
    pl_analysis found = {
        .earliest = PUSH_LIST(args, n, double),
        .slack = PUSH_LIST(args, n, double),
        .gain = PUSH_LIST(args, n, double),
        .level = PUSH_LIST(args, n, int32_t),
        .level_size = PUSH_LIST(args, n, int32_t),
        .critical_path = PUSH_LIST(args, n, pl_task),
        .running = PUSH_LIST(args, 2 * n, int32_t),
        .time = PUSH_LIST(args, 2 * n, double),
    };
    pl_check_graph_status(args, pl_analyze(graph, &found));
    lua_newtable(L);
    pl_set_integer(L, "edges", graph->edges);
    pl_set_number(L, "work", found.work);
    pl_set_number(L, "span", found.span);
    pl_set_numbers(L, "earliest", found.earliest, (size_t)n);
    pl_set_numbers(L, "slack", found.slack, (size_t)n);
    pl_set_numbers(L, "gain", found.gain, (size_t)n);
    set_integers(L, "level", found.level, n, 1);
    set_integers(L, "level_sizes", found.level_size, found.depth, 0);
    set_integers(L, "critical_path", found.critical_path, found.path_length, 1);
    pl_set_numbers(L, "time", found.time, (size_t)found.steps);
    set_integers(L, "running", found.running, found.steps, 0);
    return 1;
}

static int span(lua_State *L) {
    pl_args args;
    const pl_graph *graph = pl_check_graph(L, &args);
    lua_pushnumber(L,
                   pl_longest_paths(graph, graph->cost, 0, PUSH_LIST(args, graph->tasks, double)));
    return 1;
}

static int wavefront(lua_State *L) {
    pl_args args;
    const pl_graph *graph = pl_check_graph(L, &args);
    pl_task *tasks = PUSH_LIST(args, graph->tasks, pl_task);
    pl_watch watch;
    pl_stop stop = pl_watch_for_interrupt(L, &watch);
    int32_t width = 0;
    pl_check_graph_status(args, pl_find_wavefront(graph, &stop, tasks, &width));
    pl_push_integers(L, tasks, width, 1);
    return 1;
}

void pl_open_graph(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"build", build},         {"analyze", analyze}, {"span", span},
        {"wavefront", wavefront}, {NULL, NULL},
    };
    pl_register_cache(L, METATABLE);
    luaL_newlib(L, functions);
    pl_set_number(L, "most_cost", MOST_COST);
}
