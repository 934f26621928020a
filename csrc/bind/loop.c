#include "bind/loop.h"

#include <math.h>

#include "base/array.h"
#include "bind/modules.h"
#include "lua/array.h"
#include "lua/results.h"

#define METATABLE "parlab.loop"

enum { MOST_GUIDED_WORKERS = 1 << 16 };

static const double *push_sums(pl_args args, const parlab_array *costs) {
    double *before = pl_push_room(args, ((double)costs->length + 1) * sizeof(double), "the costs");
    before[0] = 0;
    for (int64_t i = 0; i < costs->length; i++) {
        double cost = pl_array_get_real(costs, i);
        before[i + 1] = before[i] + cost;
        if (cost >= 0 && isfinite(before[i + 1]))
            continue;
        const char *name = lua_pushfstring(args.L, "costs[%I]", (lua_Integer)i + 1);
        lua_pushnumber(args.L, cost);
        pl_raise_expected(args, -1, name, "at least 0, with a finite sum");
    }
    return before;
}

static int64_t check_count(pl_args args, int64_t first, int64_t last) {
    int64_t count = 0;
    if (last >= first &&
        (__builtin_sub_overflow(last, first, &count) || __builtin_add_overflow(count, 1, &count)))
        pl_raise(args, "a loop has at most 2^63 - 1 iterations");
    return count;
}

/* new(function's name, { first, last, p, scheme, chunk, costs, chunk_cost }) */
static int new_partition(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    lua_settop(L, 2);
    int64_t first = pl_integer_option(args, 2, "first", INT64_MIN, INT64_MAX);
    pl_loop loop = {.count = check_count(args, first,
                                         pl_integer_option(args, 2, "last", INT64_MIN, INT64_MAX))};
    loop.p = (int64_t)pl_number_option(args, 2, "p", PL_COUNT_FROM_1, PL_REQUIRED);
    pl_scheme named = (pl_scheme)pl_choice_option(args, 2, "scheme", pl_scheme_names, PL_BLOCK);
    int64_t chunk = (int64_t)pl_number_option(args, 2, "chunk", PL_COUNT_FROM_1, 0);
    loop.scheme = pl_settle_scheme(named, chunk > 0);
    loop.chunk = pl_max(1, chunk);
    if (chunk > 0 && !pl_takes_chunk(loop.scheme))
        pl_raise(args, "chunk goes with the schemes static, block_cyclic, dynamic and guided");
    if (loop.scheme == PL_GUIDED && loop.p > MOST_GUIDED_WORKERS)
        pl_raise(args, "guided is played out chunk by chunk, for at most %d workers",
                 MOST_GUIDED_WORKERS);
    double chunk_cost = pl_number_option(args, 2, "chunk_cost", PL_NON_NEGATIVE, 0);
    pl_costs costs = {NULL, 1, chunk_cost};
    if (pl_push_option(L, 2, "costs") == LUA_TUSERDATA) {
        const parlab_array *given = pl_check_elements(args, -1, "costs");
        if (given->length != loop.count)
            pl_raise(args, "there are %I iterations, but %I costs", (lua_Integer)loop.count,
                     (lua_Integer)given->length);
        costs.before = push_sums(args, given);
    } else {
        costs.each = pl_number_option(args, 2, "costs", PL_POSITIVE, 1);
    }
    double work = costs.before ? costs.before[loop.count] : costs.each * (double)loop.count;
    if (!isfinite(work + chunk_cost * (double)loop.count))
        pl_raise(args, "costs and chunk_cost must have a finite sum");
    void *room = pl_push_room(args, pl_deal_bytes(&loop, &costs), "the list of chunks");
    pl_partition *self = lua_newuserdatauv(L, sizeof *self, 2);
    *self = (pl_partition){pl_deal_loop(&loop, &costs, room), first};
    luaL_setmetatable(L, METATABLE);
    lua_insert(L, -3);
    lua_setiuservalue(L, -3, 1);
    lua_setiuservalue(L, -2, 2);
    return 1;
}

const pl_partition *pl_check_partition(lua_State *L, int index) {
    return luaL_checkudata(L, index, METATABLE);
}

static int64_t check_worker(pl_args args, const pl_partition *self) {
    return pl_check_integer(args, 2, "worker", 1, self->deal.loop.p) - 1;
}

static int owner(lua_State *L) {
    pl_args args = {L, "loop:owner"};
    const pl_partition *self = pl_check_partition(L, 1);
    if (self->deal.loop.count == 0)
        pl_raise(args, "the loop has no iterations");
    int64_t i = pl_check_integer(args, 2, "the iteration", self->first,
                                 self->first + (self->deal.loop.count - 1));
    lua_pushinteger(L, pl_deal_owner(&self->deal, i - self->first) + 1);
    return 1;
}

static int count(lua_State *L) {
    const pl_partition *self = pl_check_partition(L, 1);
    lua_pushinteger(
        L, pl_deal_iterations(&self->deal, check_worker((pl_args){L, "loop:count"}, self)));
    return 1;
}

static int load(lua_State *L) {
    const pl_partition *self = pl_check_partition(L, 1);
    lua_pushnumber(L, pl_deal_load(&self->deal, check_worker((pl_args){L, "loop:load"}, self)));
    return 1;
}

/* The upvalues are the partition, the worker and the cursor. */
static int next_range(lua_State *L) {
    const pl_partition *self = lua_touserdata(L, lua_upvalueindex(1));
    int64_t cursor = lua_tointeger(L, lua_upvalueindex(3));
    pl_range range;
    if (!pl_deal_next(&self->deal, lua_tointeger(L, lua_upvalueindex(2)), &cursor, &range))
        return 0;
    lua_pushinteger(L, cursor);
    lua_replace(L, lua_upvalueindex(3));
    lua_pushinteger(L, self->first + range.first);
    lua_pushinteger(L, self->first + (range.end - 1));
    return 2;
}

static int ranges(lua_State *L) {
    int64_t worker = check_worker((pl_args){L, "loop:ranges"}, pl_check_partition(L, 1));
    lua_settop(L, 1);
    lua_pushinteger(L, worker);
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, next_range, 3);
    return 1;
}

static int outcome(lua_State *L) {
    const pl_deal *deal = &pl_check_partition(L, 1)->deal;
    pl_loop_outcome found = pl_deal_outcome(deal);
    lua_newtable(L);
    pl_set_number(L, "work", found.work);
    pl_set_number(L, "makespan", found.makespan);
    pl_set_number(L, "imbalance", found.imbalance);
    pl_set_integer(L, "chunks", found.chunks);
    pl_set_number(L, "speedup", found.makespan > 0 ? found.work / found.makespan : 1);
    return 1;
}

void pl_open_loop(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"new", new_partition}, {"owner", owner},     {"count", count}, {"load", load},
        {"ranges", ranges},     {"outcome", outcome}, {NULL, NULL},
    };
    pl_register_cache(L, METATABLE);
    luaL_newlib(L, functions);
    pl_set_words(L, "schemes", pl_scheme_names);
    lua_newtable(L);
    for (int scheme = 0; scheme < PL_SCHEME_COUNT; scheme++)
        if (pl_takes_chunk((pl_scheme)scheme))
            pl_set_flag(L, pl_scheme_names[scheme], true);
    lua_setfield(L, -2, "takes_chunk");
}
