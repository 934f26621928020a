/* core.parallel: Lua functions on threads, and what their workers can ask. */
#include "bind/loop.h"
#include "bind/modules.h"
#include "lua/results.h"
#include "team/team.h"
#include "workers/lent.h"
#include "workers/patterns.h"
#include "workers/region.h"
#include "workers/reload.h"
#include "workers/seeds.h"
#include "workers/sharing.h"
#include "workers/sync.h"
#include "workers/unpack.h"

static int run(lua_State *L) {
    return pl_run_pattern(L, lua_isnoneornil(L, 5) ? NULL : &pl_check_partition(L, 5)->deal);
}

/* sharers(fn) */
static int sharers(lua_State *L) {
    lua_pushinteger(L, pl_sharing_workers((pl_args){L, luaL_checkstring(L, 1)}));
    return 1;
}

/* share(fn, partition, body) */
static int share(lua_State *L) {
    pl_share_loop((pl_args){L, luaL_checkstring(L, 1)}, &pl_check_partition(L, 2)->deal, 3);
    return 2;
}

static int default_workers(lua_State *L) {
    lua_pushinteger(L, pl_default_workers(L));
    return 1;
}

static int worker(lua_State *L) {
    const pl_state *state = pl_state_of(L);
    const pl_group *group = state ? state->member.group : NULL;
    lua_pushinteger(L, group ? state->member.index + 1 : 1);
    lua_pushinteger(L, group ? group->p : 1);
    return 2;
}

/* item(fn, i) of the list that the call was given */
static int item(lua_State *L) {
    lua_Integer index = luaL_checkinteger(L, 2);
    pl_unpacker job = pl_push_worker_job((pl_args){L, luaL_checkstring(L, 1)});
    luaL_argcheck(L, index >= 1 && index <= job.trailer.values - job.whole->first_item, 2,
                  "no such item");
    pl_unpack(&job, job.whole->first_item + index - 1);
    return 1;
}

/* check_between_tasks(fn) */
static int check_between_tasks(lua_State *L) {
    pl_unpacker job = pl_push_worker_job((pl_args){L, luaL_checkstring(L, 1)});
    pl_check_between_tasks(&job);
    return 0;
}

/* Pushes a string of the second argument, which the third describes. */
static void push_encoded(lua_State *L, pl_sharing sharing, int kept) {
    const char *what = luaL_checkstring(L, 3);
    pl_unpacker job = pl_push_worker_job((pl_args){L, luaL_checkstring(L, 1)});
    pl_packer packer = pl_start_reply(&job, sharing);
    packer.kept = kept;
    pl_pack(&packer, 2, what);
    pl_packed packed = pl_end_packing(&packer);
    lua_pushlstring(L, packed.bytes, packed.size);
}

/* pass_on(fn, value, what it is) gives a string for another worker of this call. */
static int pass_on(lua_State *L) {
    push_encoded(L, PL_PASS_ON, 0);
    return 1;
}

/* take_over(fn, such a string) */
static int take_over(lua_State *L) {
    pl_packed packed;
    packed.bytes = luaL_checklstring(L, 2, &packed.size);
    pl_unpacker job = pl_push_worker_job((pl_args){L, luaL_checkstring(L, 1)});
    pl_unpack_reply(&job, packed);
    return 1;
}

/* encode(fn, value, what it is, a list for the captured objects in it) */
static int encode(lua_State *L) {
    luaL_checktype(L, 4, LUA_TTABLE);
    push_encoded(L, PL_COPY, 4);
    return 1;
}

void pl_open_parallel(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"run", run},
        {"sharers", sharers},
        {"share", share},
        {"default_p", default_workers},
        {"worker", worker},
        {"pass_on", pass_on},
        {"take_over", take_over},
        {"item", item},
        {"can_lend", pl_can_lend},
        {"borrow", pl_borrow},
        {"pool", pl_new_pool},
        {"close_pool", pl_close_pool},
        {"encode", encode},
        {"check_between_tasks", check_between_tasks},
        {NULL, NULL},
    };
    pl_find_pool(L)->open_core = luaopen_parlab_core;
    luaL_newlib(L, functions);
    pl_add_sync_functions(L);
    pl_add_seed_functions(L);
    pl_set_integer(L, "most_workers", PL_MOST_WORKERS);
}
