#include "lua/team.h"

#include <math.h>
#include <string.h>

#include "lua/results.h"
#include "team/watchdog.h"

/* Their addresses are keys in the registry. */
static char openmp_key, workspace_key, sentinel_key, recording_key;

static pl_backend load_openmp(pl_args args) {
    lua_State *L = args.L;
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &openmp_key) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_getglobal(L, "require");
        lua_pushliteral(L, "parlab.openmp");
        /* Under OMP_PROC_BIND, loading libgomp pins the thread that loads it. */
        cpu_set_t before;
        bool known = sched_getaffinity(0, sizeof before, &before) == 0;
        int outcome = lua_pcall(L, 1, 1, 0);
        if (known)
            pl_unbind_thread(&before);
        if (outcome != LUA_OK || !lua_islightuserdata(L, -1))
            pl_raise(args, "cannot load the OpenMP back end: %s", luaL_tolstring(L, -1, NULL));
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &openmp_key);
    }
    pl_backend backend = *(const pl_backend *)lua_touserdata(L, -1);
    lua_pop(L, 1);
    return backend;
}

pl_backend pl_load_backend(pl_args args, int choice) {
    if (choice == PL_OPENMP)
        return load_openmp(args);
    return choice == PL_PTHREADS ? pl_run_pthreads : pl_run_serial;
}

int pl_limit_workers(pl_args args, lua_Integer p) {
    if (p > PL_MOST_WORKERS)
        pl_raise(args, "p must be at most %d threads, got %I", PL_MOST_WORKERS, p);
    return (int)p;
}

int pl_check_workers(pl_args args, int index) {
    return pl_limit_workers(args, (lua_Integer)pl_check_number(args, index, "p", PL_COUNT_FROM_1));
}

const pl_places *pl_push_places(lua_State *L) {
    pl_places *places = lua_newuserdatauv(L, sizeof *places, 0);
    pl_find_places(places);
    return places;
}

pl_profile *pl_push_profile(lua_State *L, int p) {
    size_t bytes = sizeof(pl_profile) + 2 * (size_t)p * sizeof(double);
    pl_profile *profile = memset(lua_newuserdatauv(L, bytes, 0), 0, bytes);
    profile->busy = (double *)(profile + 1);
    profile->latest = profile->busy + p;
    return profile;
}

void pl_set_profile(lua_State *L, const pl_team *team, double seconds, double runs) {
    pl_profile *profile = team->profile;
    for (int worker = 0; worker < team->p; worker++)
        profile->busy[worker] /= runs;
    pl_set_integer(L, "p", team->p);
    pl_set_number(L, "time", seconds / runs);
    pl_set_number(L, "serial", fmax(0, seconds - profile->parallel) / runs);
    pl_set_number(L, "overhead", profile->overhead / runs);
    pl_set_numbers(L, "busy", profile->busy, (size_t)team->p);
}

static int workers_of(const pl_profile *profile) {
    return (int)(profile->latest - profile->busy);
}

static void stop_recording(lua_State *L) {
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &recording_key);
}

pl_profile *pl_choose_profile(lua_State *L, int p, bool own) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &recording_key) == LUA_TNIL && !own)
        return NULL;
    pl_profile *recording = lua_touserdata(L, -1);
    if (recording != NULL && (own || p > workers_of(recording))) {
        stop_recording(L);
        recording = NULL;
    }
    return own ? pl_push_profile(L, p) : recording;
}

void pl_start_recording(lua_State *L, int p) {
    pl_push_profile(L, p);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &recording_key);
}

void pl_set_recording(lua_State *L, double seconds) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &recording_key);
    lua_insert(L, -2);
    pl_profile *recording = lua_touserdata(L, -2);
    stop_recording(L);
    if (recording != NULL && recording->regions > 0)
        pl_set_profile(L, &(pl_team){.p = workers_of(recording), .profile = recording}, seconds, 1);
    lua_remove(L, -2);
}

static int release_workspace(lua_State *L) {
    pl_workspace_release(lua_touserdata(L, 1));
    return 0;
}

pl_workspace *pl_push_workspace(lua_State *L) {
    pl_push_registered(L, &workspace_key, "v");
    if (lua_rawgeti(L, -1, 1) == LUA_TNIL) {
        lua_pop(L, 1);
        *(pl_workspace *)lua_newuserdatauv(L, sizeof(pl_workspace), 0) = (pl_workspace){0};
        lua_pushcfunction(L, release_workspace);
        pl_set_metafield(L, "__gc");
        lua_pushvalue(L, -1);
        lua_rawseti(L, -3, 1);
    }
    lua_replace(L, -2);
    return lua_touserdata(L, -1);
}

void *pl_find_singleton(lua_State *L, const void *key, size_t size, lua_CFunction finalize) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, key) == LUA_TNIL) {
        lua_pop(L, 1);
        memset(lua_newuserdatauv(L, size, 0), 0, size);
        if (finalize != NULL) {
            lua_pushcfunction(L, finalize);
            pl_set_metafield(L, "__gc");
        }
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, key);
    }
    void *singleton = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return singleton;
}

static int end_threads(lua_State *L) {
    (void)L;
    pl_end_idle_threads();
    pl_end_idle_watchdog();
    return 0;
}

void pl_end_threads_on_close(lua_State *L) {
    pl_find_singleton(L, &sentinel_key, 0, end_threads);
}
