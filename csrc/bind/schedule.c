/* A task graph's bounds and schedules. Each takes (fn, graph, { p, speeds, memory, seed, effort }).
 */
#include <math.h>

#include "bind/graph.h"
#include "bind/modules.h"
#include "dag/bounds.h"
#include "dag/schedulers.h"
#include "lua/interrupt.h"
#include "lua/results.h"

enum { OPTIONS = 3, MOST_EFFORT = 1000000 };

static const double *check_speeds(pl_args args, int32_t p) {
    if (pl_push_option(args.L, OPTIONS, "speeds") == LUA_TNIL)
        return NULL;
    size_t count;
    const double *speeds = pl_check_numbers(args, -1, "speeds", PL_POSITIVE, &count);
    if (count < (size_t)p)
        pl_raise(args, "p is %d, but there are only %d speeds", p, (int)count);
    for (int32_t i = 0; i < p; i++)
        if (speeds[i] < 1e-15 || speeds[i] > 1e20)
            pl_raise(args, "speeds[%d] must be from 1e-15 to 1e20", i + 1);
    return speeds;
}

static pl_problem check_problem(lua_State *L, pl_args *args, pl_watch *watch) {
    pl_problem problem = {.graph = pl_check_graph(L, args)};
    problem.p = (int32_t)pl_integer_option(*args, OPTIONS, "p", 1, INT32_MAX);
    if (problem.graph->processors > 0 && problem.p > problem.graph->processors)
        pl_raise(*args, "p is %d, but the tasks have costs for %d processors", problem.p,
                 problem.graph->processors);
    problem.speeds = check_speeds(*args, problem.p);
    pl_push_option(L, OPTIONS, "memory");
    problem.memory = pl_check_memory(*args, -1, problem.graph, problem.p);
    if (pl_most_cores(problem.graph) > 1 && !pl_has_equal_workers(&problem))
        pl_raise(*args, "tasks that need several cores need equal workers");
    problem.seed = (uint64_t)pl_integer_option(*args, OPTIONS, "seed", INT64_MIN, INT64_MAX);
    problem.effort = pl_number_option(*args, OPTIONS, "effort", PL_NON_NEGATIVE, 1);
    if (problem.effort > MOST_EFFORT)
        pl_raise(*args, "effort must be at most %d", MOST_EFFORT);
    problem.stop = pl_watch_for_interrupt(L, watch);
    return problem;
}

static int bounds(lua_State *L) {
    pl_args args;
    pl_watch watch;
    pl_problem problem = check_problem(L, &args, &watch);
    pl_bounds found;
    pl_check_graph_status(args, pl_find_bounds(&problem, &found));
    pl_check_graph_status(args, pl_refute_deadlines(&problem, INFINITY, &found.lower));
    lua_newtable(L);
    pl_set_number(L, "classic", found.classic);
    pl_set_number(L, "lower", found.lower);
    pl_set_number(L, "upper", found.upper);
    return 1;
}

static int solve(lua_State *L) {
    pl_args args;
    pl_watch watch;
    pl_problem problem = check_problem(L, &args, &watch);
    int32_t tasks = problem.graph->tasks;
    int algorithm = pl_choice_option(args, OPTIONS, "algorithm", pl_algorithm_names, PL_BEST);
    if (algorithm == PL_EXACT && tasks > PL_MOST_EXACT_TASKS)
        pl_raise(args, "the exact search takes at most %d tasks, but there are %d",
                 PL_MOST_EXACT_TASKS, tasks);
    if (algorithm == PL_EXACT && pl_has_choice_of_helpers(&problem))
        pl_raise(args, "the exact search cannot take both communication costs and tasks that need "
                       "several cores");
    pl_schedule schedule = pl_push_schedule(args, problem.graph);
    pl_verdict verdict;
    pl_status status = pl_schedule_graph(&problem, algorithm, &schedule, &verdict);
    if (status == PL_INVALID)
        pl_raise(args,
                 "%s cannot keep to the tasks' cores, pools and memory: choose another algorithm",
                 pl_algorithm_names[algorithm]);
    pl_check_graph_status(args, status);
    lua_newtable(L);
    pl_set_schedule(L, &schedule, problem.graph);
    pl_set_number(L, "makespan", schedule.makespan);
    pl_set_number(L, "lower", verdict.lower);
    pl_set_flag(L, "optimal", verdict.optimal);
    pl_set_string(L, "origin", verdict.origin);
    return 1;
}

/* Its fourth argument is nil, or a key for each task. */
static int in_order(lua_State *L) {
    enum { KEYS = OPTIONS + 1 };
    lua_settop(L, KEYS);
    pl_args args;
    pl_watch watch;
    pl_problem given = check_problem(L, &args, &watch), problem = pl_trim_workers(&given);
    size_t count = (size_t)problem.graph->tasks;
    const double *keys =
        lua_isnil(L, KEYS) ? NULL : pl_check_numbers(args, KEYS, "keys", PL_FINITE, &count);
    luaL_argcheck(L, count == (size_t)problem.graph->tasks, KEYS, "each task needs a key");
    pl_schedule schedule = pl_push_schedule(args, problem.graph);
    pl_check_graph_status(args, pl_schedule_in_order(&problem, keys, &schedule));
    lua_newtable(L);
    pl_set_schedule(L, &schedule, problem.graph);
    pl_set_number(L, "makespan", schedule.makespan);
    return 1;
}

static int saturate(lua_State *L) {
    pl_args args;
    pl_watch watch;
    pl_problem problem = check_problem(L, &args, &watch);
    pl_saturation found;
    pl_check_graph_status(args, pl_find_saturation(&problem, &found));
    lua_newtable(L);
    pl_set_integer(L, "p", found.p);
    pl_set_number(L, "makespan", found.makespan);
    pl_set_flag(L, "optimal", found.optimal);
    pl_set_flag(L, "proved", found.proved);
    return 1;
}

void pl_open_schedule(lua_State *L) {
    static const luaL_Reg functions[] = {{"bounds", bounds},
                                         {"solve", solve},
                                         {"in_order", in_order},
                                         {"saturate", saturate},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    pl_set_words(L, "algorithms", pl_algorithm_names);
}
