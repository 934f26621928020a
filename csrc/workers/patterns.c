#include "workers/patterns.h"

#include "base/clock.h"
#include "lua/results.h"
#include "lua/team.h"
#include "workers/region.h"
#include "workers/seeds.h"
#include "workers/sharing.h"
#include "workers/unpack.h"

typedef enum { SPMD, LOOP, MAP, REDUCE } pattern;

/* The job's values. Items that are not listed are read from an array, or are their own indices. */
enum { BODY, COMBINE, ARRAY, FIRST_ITEM };

/* The arguments of pl_run_pattern. */
enum { OPTIONS = 3, GIVEN_BODY, GIVEN_PARTITION, GIVEN_ITEMS, GIVEN_COMBINE, LOST };

/* What a worker keeps for the caller: its reply, and the numbers of its lost items. */
enum { KEPT_REPLY = 1, KEPT_LOST };

typedef struct {
    alignas(PL_CACHE_LINE) _Atomic int64_t unclaimed;
    alignas(PL_CACHE_LINE) pl_region *region;
    const pl_deal *deal;
    pattern pattern;
    bool has_list, lists_lost_items;
    atomic_bool any_returned;
} call;

/* One worker's part. Its results are pairs of an index and a value, or of the index negated and
 * the message of a failure. */
typedef struct {
    call *call;
    pl_state *state;
    pl_packer results;
    int job; /* the stack index of the job's first value */
    bool returned;
} part;

/* Of the two results of a call, at the top. */
static bool has_failed(lua_State *L) {
    return lua_isnil(L, -2) && !lua_isnil(L, -1);
}

/* Pops them. */
static void keep_result(part *self, int64_t index) {
    lua_State *L = self->state->L;
    bool failed = has_failed(L);
    if (failed || !lua_isnil(L, -2)) {
        self->returned = true;
        lua_pushinteger(L, failed ? -index : index);
        pl_pack(&self->results, -1, "the result");
        pl_pack(&self->results, failed ? -2 : -3, "the result");
        lua_pop(L, 1);
    }
    lua_pop(L, 2);
}

static void seed_task(const part *self, int64_t position) {
    const pl_region *region = self->call->region;
    if (region->is_seeded)
        pl_seed_task(self->state->L, region->stream, position);
}

/* Pushes the two results of the body, or else the item and nil. */
static void push_mapped(part *self, int64_t position) {
    lua_State *L = self->state->L;
    int64_t index = position + 1;
    bool has_body = !lua_isnil(L, self->job + BODY);
    if (self->state->member.group->cancelled) /* a C function meets no hook */
        luaL_error(L, "cancelled");
    seed_task(self, position);
    if (has_body)
        lua_pushvalue(L, self->job + BODY);
    if (self->call->has_list)
        pl_push_job_value(self->state, FIRST_ITEM + position);
    else if (lua_isnil(L, self->job + ARRAY))
        lua_pushinteger(L, index);
    else
        lua_geti(L, self->job + ARRAY, index);
    if (has_body)
        lua_call(L, 1, 2);
    else
        lua_pushnil(L);
}

/* A partial result may be nil, so it travels in a table. */
static void reduce_range(part *self, pl_range range) {
    lua_State *L = self->state->L;
    int partial = lua_gettop(L) + 1;
    int64_t last = range.first;
    for (push_mapped(self, last); !has_failed(L) && last + 1 < range.end;) {
        lua_copy(L, partial, partial + 1);
        lua_copy(L, self->job + COMBINE, partial);
        push_mapped(self, ++last);
        if (has_failed(L))
            break;
        lua_pop(L, 1);
        lua_call(L, 2, 2);
    }
    if (has_failed(L)) {
        keep_result(self, last + 1);
    } else {
        lua_createtable(L, 1, 0);
        lua_pushvalue(L, partial);
        lua_rawseti(L, -2, 1);
        lua_pushnil(L);
        keep_result(self, range.first + 1);
    }
    lua_settop(L, partial - 1);
}

/* Ranges depend on p, so under a seed each iteration is one. */
static void loop_over(part *self, pl_range range) {
    lua_State *L = self->state->L;
    const pl_region *region = self->call->region;
    for (int64_t first = range.first, end; first < range.end; first = end) {
        if (region->group.cancelled)
            return;
        end = region->is_seeded ? first + 1 : range.end;
        seed_task(self, first);
        lua_pushvalue(L, self->job + BODY);
        lua_pushinteger(L, first + 1);
        lua_pushinteger(L, end);
        lua_call(L, 2, 2);
        if (has_failed(L))
            keep_result(self, first + 1);
        else
            lua_pop(L, 2);
    }
}

static void run_range(part *self, pl_range range) {
    if (self->call->pattern == LOOP) {
        loop_over(self, range);
    } else if (self->call->pattern == MAP) {
        for (int64_t i = range.first; i < range.end; i++) {
            push_mapped(self, i);
            keep_result(self, i + 1);
        }
    } else {
        reduce_range(self, range);
    }
}

static bool take_range(part *self, int64_t *cursor, pl_range *range) {
    const pl_deal *deal = self->call->deal;
    if (self->state->member.group->cancelled)
        return false;
    if (pl_is_self_scheduled(deal->loop.scheme))
        return pl_claim_range(&deal->loop, &self->call->unclaimed, range);
    return pl_deal_next(deal, self->state->member.index, cursor, range);
}

/* A range that continues the last needs no check. The second gets one all the same, so that the
 * commonest mistakes are refused whichever worker takes it. */
static void run_ranges(part *self) {
    int64_t cursor = 0, done = 0, last_end = 0;
    for (pl_range range; take_range(self, &cursor, &range); done++) {
        if (done == 1 || (done > 1 && range.first != last_end))
            pl_check_between_tasks(&self->state->job);
        run_range(self, range);
        last_end = range.end;
    }
}

static int check_copies(lua_State *L) {
    const call *self = lua_touserdata(L, PL_CONTEXT);
    int lost = 0;
    if (self->lists_lost_items) {
        lua_newtable(L);
        lost = lua_gettop(L);
        lua_pushvalue(L, lost);
        lua_rawseti(L, PL_KEPT, KEPT_LOST);
    }
    pl_check_own_copies(pl_state_of(L), lost);
    return 0;
}

static int run_part(lua_State *L) {
    pl_state *state = pl_state_of(L);
    part self = {lua_touserdata(L, PL_CONTEXT), state, .job = PL_CONTEXT + 1};
    for (int position = BODY; position < FIRST_ITEM; position++)
        pl_push_job_value(state, position);
    self.results = pl_start_reply(&state->job, PL_GIVE_BACK);
    if (self.call->pattern == SPMD) {
        seed_task(&self, state->member.index);
        lua_pushvalue(L, self.job + BODY);
        lua_pushinteger(L, state->member.index + 1);
        lua_pushinteger(L, state->member.group->p);
        lua_call(L, 2, 2);
        keep_result(&self, state->member.index + 1);
    } else {
        run_ranges(&self);
    }
    state->result = (pl_packed){0};
    if (self.returned) {
        state->result = pl_finish_packing(&self.results);
        lua_rawseti(L, PL_KEPT, KEPT_REPLY);
        self.call->any_returned = true;
    }
    return check_copies(L);
}

static void work(void *context, pl_worker *worker) {
    call *self = context;
    pl_state *state = self->region->states[worker->index];
    if (!pl_call_worker(state, run_part, self))
        pl_fail_region(state);
    worker->waited = state->member.waited;
    pl_leave_group(&self->region->group);
}

static pl_status run_team(call *self, const pl_team *team, pl_packer *job, pl_error *error) {
    pl_status status = pl_start_region(self->region, job, error);
    if (status != PL_OK)
        return status;
    pl_start_group(&self->region->group);
    status = pl_team_run(team, work, self, error);
    while (self->region->group.unfinished > 0) /* their threads did not start */
        pl_leave_group(&self->region->group);
    pl_stop_region(self->region);
    return status;
}

/* An item is no longer one worker's own if another has reached it since, through a global. */
static void check_items_again(call *self) {
    pl_region *region = self->region;
    for (int i = 0; i < region->group.p && region->failed == NULL; i++) {
        pl_state *state = region->states[i];
        if (state->has_changed_items && state->checked != region->job.latest &&
            !pl_call_worker(state, check_copies, self))
            region->failed = state;
    }
}

static void list_lost_items(const pl_region *region) {
    lua_State *L = region->args.L;
    for (int i = 0; i < region->group.p; i++) {
        lua_State *worker = region->states[i]->L;
        lua_rawgeti(worker, PL_KEPT, KEPT_LOST);
        for (lua_Integer k = 1; lua_rawgeti(worker, -1, k) != LUA_TNIL; k++, lua_pop(worker, 1)) {
            pl_push_queued(L, region->queue, lua_tointeger(worker, -1));
            lua_pushboolean(L, true);
            lua_rawset(L, LOST);
        }
        lua_pop(worker, 2);
    }
}

/* Pushes the results, and the message and the index of the first failure or else two nils. */
static void push_results(const call *self, int64_t expected) {
    const pl_region *region = self->region;
    lua_State *L = region->args.L;
    lua_createtable(L, (int)pl_min(expected, INT_MAX), 0);
    int list = lua_gettop(L), message = list + 1, failed = list + 2;
    lua_settop(L, failed);
    for (int i = 0; i < region->group.p; i++, lua_settop(L, failed)) {
        if (region->states[i]->result.bytes == NULL)
            continue;
        pl_unpacker results = pl_open_reply(region, region->states[i]->result);
        for (int64_t position = 0; position < results.trailer.values; position += 2) {
            pl_unpack(&results, position);
            pl_unpack(&results, position + 1);
            lua_Integer index = lua_tointeger(L, -2);
            if (index > 0) {
                lua_rawseti(L, list, index);
            } else if (lua_isnil(L, failed) || -index < lua_tointeger(L, failed)) {
                lua_replace(L, message);
                lua_pushinteger(L, -index);
                lua_replace(L, failed);
            }
            lua_settop(L, results.made);
        }
    }
}

static void pack_job(const call *self, pl_packer *job) {
    lua_State *L = job->args.L;
    pl_pack(job, GIVEN_BODY, "the function");
    pl_pack(job, GIVEN_COMBINE, "the function");
    lua_pushnil(L);
    pl_pack(job, lua_isuserdata(L, GIVEN_ITEMS) ? GIVEN_ITEMS : -1, "the array");
    lua_pop(L, 1);
    if (self->has_list)
        pl_pack_items(self->region, job, GIVEN_ITEMS, (int64_t)lua_rawlen(L, GIVEN_ITEMS));
}

int pl_run_pattern(lua_State *L, const pl_deal *deal) {
    static const char *const patterns[] = {"spmd", "loop", "map", "reduce", NULL};
    pl_args args = {L, luaL_checkstring(L, 1)};
    lua_settop(L, LOST);
    call self = {.deal = deal,
                 .pattern = (pattern)luaL_checkoption(L, 2, NULL, patterns),
                 .has_list = lua_istable(L, GIVEN_ITEMS),
                 .lists_lost_items = lua_istable(L, LOST)};
    bool scratch = pl_flag_option(args, OPTIONS, "scratch");
    bool is_seeded = pl_push_option(L, OPTIONS, "stream") != LUA_TNIL;
    uint64_t stream = (uint64_t)lua_tointeger(L, -1);
    if (self.pattern == SPMD) {
        pl_push_option(L, OPTIONS, "p");
    } else {
        lua_pushinteger(L, deal->loop.p);
    }
    pl_team team = {pl_run_pthreads,
                    .p = lua_isnil(L, -1) ? pl_default_workers(L) : pl_check_workers(args, -1)};
    int profile = pl_push_option(L, OPTIONS, "profile") != LUA_TNIL ? lua_gettop(L) : 0;
    if (profile && !lua_istable(L, profile))
        pl_raise_expected(args, profile, "profile", "a table to fill");
    team.profile = pl_choose_profile(L, team.p, profile);
    double start = profile ? pl_clock() : 0;

    int lent = pl_push_option(L, OPTIONS, "lent") == LUA_TTABLE ? lua_gettop(L) : 0;
    pl_pool *pool = pl_push_option(L, OPTIONS, "pool") == LUA_TNIL
                        ? pl_find_pool(L)
                        : luaL_checkudata(L, -1, PL_POOL_METATABLE);

    pl_packer job;
    pl_error error;
    self.region = pl_open_region(args, pool, team.p, true, &job);
    self.region->lent = lent;
    self.region->scratch = scratch;
    self.region->is_spmd = self.pattern == SPMD && !self.has_list; /* a farm has its tasks */
    self.region->is_seeded = is_seeded;
    self.region->stream = stream;
    pack_job(&self, &job);
    if (run_team(&self, &team, &job, &error) != PL_OK)
        return pl_push_failure(L, &error);
    pl_raise_region_failure(self.region);
    pl_check_shared_loops(self.region);
    check_items_again(&self);
    pl_raise_region_failure(self.region);
    if (self.lists_lost_items)
        list_lost_items(self.region);
    push_results(&self, self.pattern == MAP && self.any_returned ? deal->loop.count : 0);
    if (profile) {
        lua_pushvalue(L, profile);
        pl_set_profile(L, &team, pl_clock() - start, 1);
        lua_pop(L, 1);
    }
    return 3;
}
