#include "workers/region.h"

#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/topology.h"
#include "lua/results.h"
#include "team/team.h"
#include "workers/caller.h"
#include "workers/changes.h"
#include "workers/expiry.h"
#include "workers/fetch.h"
#include "workers/library.h"
#include "workers/mirror.h"
#include "workers/seeds.h"
#include "workers/shared.h"
#include "workers/shell.h"
#include "workers/unpack.h"

#define METATABLE "parlab.core.region"

enum { MOST_DEPTH = 200, FIRST_SHARED = 2, NANOSECONDS_BETWEEN_LOOKS = 20000000 };

static char unfilled_key; /* its address is a key in a worker's registry */

int pl_default_workers(lua_State *L) {
    const pl_region *parent = pl_enclosing_region(L);
    return (int)pl_max(1, pl_usable_processors() / (parent ? parent->breadth : 1));
}

/* An idle state may hold on to some garbage, but not to the copy of a large input. */
static void reset(pl_state *state) {
    enum { MOST_IDLE_KIB = 16 << 10 };
    bool holds_data = state->region->pool->holds_data;
    state->region = NULL;
    state->member.group = NULL;
    if (state->L == NULL)
        return;
    lua_sethook(state->L, NULL, 0, 0);
    lua_settop(state->L, 0);
    if (lua_rawgetp(state->L, LUA_REGISTRYINDEX, &state->job.shared) == LUA_TTABLE) {
        pl_empty_views(state->L, PL_SHARED);
        if (state->has_sound_mirrors)
            pl_forget_passing_fields(state->L);
        else
            pl_empty_mirrors(state->L);
        lua_pushboolean(state->L, false);
        lua_rawsetp(state->L, LUA_REGISTRYINDEX, &state->job.shared);
        lua_pushboolean(state->L, false);
        lua_rawsetp(state->L, LUA_REGISTRYINDEX, &state->job.made);
    }
    lua_settop(state->L, 0);
    if (!holds_data)
        lua_gc(state->L, LUA_GCINC, 0, 0, 0);
    if (!lua_gc(state->L, LUA_GCISRUNNING))
        lua_gc(state->L, LUA_GCRESTART);
    if (lua_gc(state->L, LUA_GCCOUNT) - state->live_kib > pl_max(MOST_IDLE_KIB, state->live_kib)) {
        lua_gc(state->L, LUA_GCCOLLECT);
        state->live_kib = lua_gc(state->L, LUA_GCCOUNT);
    }
}

/* Backwards, so that each worker gets the same state again. */
static int close_region(lua_State *L) {
    pl_region *self = lua_touserdata(L, 1);
    while (self->group.p > 0) {
        pl_state *state = self->states[--self->group.p];
        reset(state);
        pl_return_state(self->pool, state);
    }
    return 0;
}

static void cancel(pl_region *self) {
    pl_cancel_group(&self->group);
    pthread_mutex_lock(&self->lock);
    for (int i = 0; i < self->group.p; i++)
        if (self->states[i]->L != NULL)
            pl_interrupt_state(self->states[i]);
    pthread_mutex_unlock(&self->lock);
}

static bool is_interrupted(const pl_region *self) {
    return self->parent ? self->parent->group.cancelled : pl_was_interrupted(&self->watch);
}

/* After Ctrl-C. Returns whether any is left. */
static bool end_commands(const pl_region *self) {
    bool any_left = false;
    for (int i = 0; pl_was_stopped_by_user(self) && i < self->group.p; i++)
        any_left |= pl_end_children(&self->states[i]->children);
    return any_left;
}

/* It cancels again and again, for a worker may have been making its state the last time. */
static void look(pl_watched *watched) {
    pl_region *self = (pl_region *)watched;
    if (self->group.cancelled || self->group.monitor->deadlocked || is_interrupted(self))
        cancel(self);
    end_commands(self);
}

static pl_region *push_region(pl_args args, pl_pool *pool, int p) {
    lua_State *L = args.L;
    pl_region *parent = pl_enclosing_region(L);
    int depth = parent ? parent->depth + 1 : 1, breadth = parent ? parent->breadth * p : p;
    if (depth > MOST_DEPTH)
        pl_raise(args, "parallel calls may nest %d deep", MOST_DEPTH);
    if (breadth > PL_MOST_WORKERS)
        pl_raise(args, "the nested calls ask for more than %d threads; leave out p to share them",
                 PL_MOST_WORKERS);
    pl_region *self = lua_newuserdatauv(L, sizeof *self + (size_t)p * sizeof(pl_state *), 0);
    *self = (pl_region){{.look = look},
                        args,
                        .parent = parent,
                        .depth = depth,
                        .breadth = breadth,
                        .monitor = PL_MONITOR_INITIALIZER,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .caller_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                        .job.first_item = INT64_MAX,
                        .pool = pool};
    pl_set_finalizer(L, METATABLE, close_region);
    lua_toclose(L, -1);
    return self;
}

pl_region *pl_open_region(pl_args args, pl_pool *pool, int p, bool shares_sync, pl_packer *job) {
    lua_State *L = args.L;
    pl_region *self = push_region(args, pool, p);
    self->shares_sync = shares_sync;
    self->group.monitor =
        self->parent && self->parent->shares_sync ? self->parent->group.monitor : &self->monitor;
    while (self->group.p < p) {
        pl_state *state = pl_take_state(self->pool);
        if (state == NULL)
            pl_raise(args, "not enough memory");
        state->region = self;
        state->member = (pl_member){&self->group, .index = self->group.p};
        state->has_begun = state->has_refused = state->has_new_modules = false;
        state->compared = 0;
        state->sharing = (pl_shared_loops){0};
        state->has_changed_items = state->has_sound_mirrors = false;
        self->states[self->group.p++] = state;
    }
    pl_watch_for_interrupt(L, &self->watch);
    self->fetcher = pl_push_fetcher(L);
    lua_createtable(L, 0, FIRST_SHARED);
    self->shared = lua_gettop(L);
    *job = pl_start_packing(args, self->shared, PL_JOB);
    self->numbers = job->numbers;
    self->queue = job->queue;
    pl_pack_settings(job);
    return self;
}

void pl_pack_items(pl_region *region, pl_packer *job, int list, int64_t count) {
    region->job.first_item = job->trailer.values;
    pl_pack_list(job, list, count, "the list");
}

pl_status pl_start_region(pl_region *region, pl_packer *job, pl_error *error) {
    region->job.packed = pl_end_packing(job);
    region->objects = job->trailer.objects;
    luaL_checkstack(region->args.L, LUA_MINSTACK, NULL); /* for caller.h */
    if (region->parent == NULL)
        region->lasting_version = pl_check_lasting_fields(region->args.L, job->paths);
    if (!region->shares_sync)
        pl_refuse_shared_sync(region->args, region->shared);
    int failure = pl_start_watching(&region->watched);
    return failure ? pl_fail_system(error, failure, "cannot start a thread") : PL_OK;
}

void pl_stop_region(pl_region *region) {
    pl_stop_watching(&region->watched);
    while (end_commands(region)) /* whose pipes were left open */
        nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS_BETWEEN_LOOKS}, NULL);
    lua_pushnil(region->args.L);
    for (pl_sync *sync; (sync = pl_next_shared_sync(region->args.L, region->shared)) != NULL;)
        pl_forfeit_lock(&region->group, sync);
}

static void set_up(lua_State *L) {
    lua_newtable(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &unfilled_key);
    pl_open_library(L);
}

/* Leaves the tables that a worker's function finds on its stack. */
static int begin(lua_State *L) {
    enum { FIRST_ROOM = 8 };
    pl_state *state = pl_state_of(L);
    const pl_region *region = state->region;
    if (state->library == NULL)
        set_up(L);
    pl_forget_seed(L);
    if (region->pool->holds_data)
        pl_expire_copies(L);
    if (state->lasting_version != region->lasting_version)
        pl_empty_mirrors(L);
    state->lasting_version = region->lasting_version;
    lua_createtable(L, 0, FIRST_SHARED);
    lua_createtable(L, FIRST_ROOM, FIRST_ROOM);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &unfilled_key);
    lua_createtable(L, 1, 0);
    lua_pushvalue(L, PL_MADE);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &state->job.made);
    lua_pushvalue(L, PL_SHARED);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &state->job.shared);
    state->job = pl_start_unpacking((pl_args){L, region->args.function}, region->job.packed,
                                    PL_SHARED, PL_MADE);
    state->job.whole = &region->job;
    state->job.unfilled = PL_UNFILLED;
    state->job.bottom = state->job.top = 0;
    pl_apply_settings(&state->job);
    return PL_KEPT;
}

void pl_push_job_value(pl_state *state, int64_t position) {
    pl_unpack(&state->job, position + PL_SETTINGS);
}

pl_unpacker pl_open_reply(const pl_region *region, pl_packed reply) {
    lua_newtable(region->args.L);
    pl_unpacker self =
        pl_start_unpacking(region->args, reply, region->shared, lua_gettop(region->args.L));
    self.originals = region->queue;
    self.stride = PL_QUEUE_STRIDE;
    return self;
}

static int add_traceback(lua_State *L) {
    pl_state *state = pl_state_of(L);
    lua_Debug frame;
    if (lua_type(L, 1) != LUA_TSTRING) {
        pl_unpacker job = pl_push_worker_job((pl_args){L, state->region->args.function});
        pl_packer error = pl_start_reply(&job, PL_GIVE_BACK);
        pl_pack(&error, 1, "the error");
        state->result = pl_finish_packing(&error);
    } else if (lua_getstack(L, 2, &frame)) {
        luaL_traceback(L, L, NULL, 1);
        const char *frames = strchr(lua_tostring(L, -1), '\n'), *ours = strrchr(frames, '\n');
        lua_pushvalue(L, 1);
        lua_pushfstring(L, "\nstack traceback of worker %d:", state->member.index + 1);
        lua_pushlstring(L, frames, (size_t)(ours - frames));
        lua_concat(L, 3);
    }
    return 1;
}

/* What lies above the tables becomes further arguments. */
static bool call_body(lua_State *L, lua_CFunction body, void *context) {
    int more = lua_gettop(L) - PL_KEPT;
    lua_pushcfunction(L, add_traceback);
    lua_pushcfunction(L, body);
    for (int slot = PL_SHARED; slot <= PL_KEPT; slot++)
        lua_pushvalue(L, slot);
    lua_pushlightuserdata(L, context);
    lua_rotate(L, PL_KEPT + 1, -more);
    return lua_pcall(L, PL_CONTEXT + more, 0, PL_KEPT + 1) == LUA_OK;
}

bool pl_handle_worker_error(pl_state *state, lua_CFunction body, void *context) {
    lua_remove(state->L, PL_KEPT + 1);
    return call_body(state->L, body, context);
}

bool pl_call_worker(pl_state *state, lua_CFunction body, void *context) {
    if (state->L == NULL) {
        lua_State *made = pl_new_lua_state(state);
        pthread_mutex_lock(&state->region->lock);
        state->L = made;
        pthread_mutex_unlock(&state->region->lock);
    }
    lua_State *L = state->L;
    if (L != NULL && !state->has_begun) {
        lua_settop(L, 0);
        lua_pushcfunction(L, begin);
        state->has_begun = lua_pcall(L, 0, PL_KEPT, 0) == LUA_OK;
    }
    if (!state->has_begun)
        return false;
    lua_settop(L, PL_KEPT);
    return call_body(L, body, context);
}

/* NULL if the error is no string, and so is in `state->result`. */
static const char *error_message(const pl_state *state) {
    return state->L == NULL ? "not enough memory" : lua_tostring(state->L, -1);
}

void pl_fail_region(pl_state *state) {
    pl_region *region = state->region;
    pthread_mutex_lock(&region->lock);
    bool is_first = region->failed == NULL && !region->group.cancelled;
    region->failed = is_first ? state : region->failed;
    pthread_mutex_unlock(&region->lock);
    if (is_first)
        cancel(region);
}

void pl_raise_region_failure(pl_region *region) {
    lua_State *L = region->args.L;
    if (is_interrupted(region))
        pl_raise_interrupted(region->args);
    if (region->meddling_module[0] != '\0')
        pl_raise(region->args,
                 "loading the module '%s' changed what the workers had copies of; require it "
                 "before the call",
                 region->meddling_module);
    if (region->failed != NULL) {
        if (error_message(region->failed) != NULL) {
            lua_pushstring(L, error_message(region->failed));
        } else {
            pl_unpacker error = pl_open_reply(region, region->failed->result);
            pl_unpack(&error, 0);
        }
        lua_error(L);
    }
    if (region->group.monitor->deadlocked)
        pl_raise(region->args, "%s", region->group.monitor->deadlock.message);
}

void pl_check_own_copies(pl_state *state, int lost) {
    if (state->has_refused) {
        lua_rawgetp(state->L, LUA_REGISTRYINDEX, &state->has_refused);
        lua_error(state->L);
    }
    if (state->region->scratch)
        return;
    state->checked = state->region->job.latest;
    pl_refuse_changed_settings(state->L);
    pl_refuse_changed_mirrors(state->L);
    state->has_sound_mirrors = true;
    state->has_changed_items = pl_refuse_changes(&state->job, lost);
}

/* It is much cheaper than pl_clock, and ticks every few milliseconds. */
static double coarse_clock(void) {
    return pl_read_clock(CLOCK_MONOTONIC_COARSE);
}

/* Beyond the first so many comparisons, the checks may take only a share of the time. */
void pl_check_between_tasks(pl_unpacker *job) {
    enum { FREE_COMPARISONS = 8192, FOR_MIRRORS = 16, TIME_OVER_CHECKS = 50 };
    lua_State *L = job->args.L;
    pl_state *state = pl_state_of(L);
    if (state->region->scratch ||
        (state->compared > FREE_COMPARISONS && coarse_clock() < state->next_check))
        return;
    double start = pl_clock();
    job->compared = FOR_MIRRORS;
    pl_refuse_changed_settings(L);
    pl_refuse_changed_mirrors(L);
    pl_refuse_changes(job, PL_IGNORE_ITEMS);
    state->compared += job->compared;
    state->next_check = coarse_clock() + TIME_OVER_CHECKS * (pl_clock() - start);
}

static int refuse_changes(lua_State *L) {
    pl_check_own_copies(pl_state_of(L), 0);
    return 0;
}

void pl_check_copies(pl_region *region) {
    for (int i = 0; i < region->group.p && region->failed == NULL; i++) {
        pl_state *state = region->states[i];
        if (state->has_begun && !pl_call_worker(state, refuse_changes, NULL))
            region->failed = state;
    }
    pl_raise_region_failure(region);
}
