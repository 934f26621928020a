/* require "parlab.mpi_core": communicators, for parlab.mpi to build on.
 *
 * It is a shared object of its own, so that parlab loads where there is no MPI. */
#include <limits.h>

#include "base/common.h"
#include "bind/modules.h"
#include "bind/mpi/requests.h"
#include "lua/array.h"
#include "lua/team.h"
#include "mpi/departure.h"
#include "mpi/runtime.h"

#define GROUP_METATABLE "parlab.mpi.group"

extern const luaL_Reg pl_message_functions[], pl_request_functions[], pl_collective_functions[],
    pl_array_functions[], pl_kernel_functions[];

static pl_group_handle *push_handle(lua_State *L) {
    pl_group_handle *self = lua_newuserdatauv(L, sizeof *self, 0);
    *self = (pl_group_handle){0};
    luaL_setmetatable(L, GROUP_METATABLE);
    return self;
}

static int push_rank_and_size(lua_State *L, const pl_group *group) {
    lua_pushinteger(L, group->rank);
    lua_pushinteger(L, group->size);
    return 3;
}

static int start(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, PL_NAME_INDEX)};
    pl_group_handle *self = push_handle(L);
    self->is_world = true;
    pl_error error;
    pl_raise_on_failure(args, pl_mpi_start(&self->group, &error), &error);
    return push_rank_and_size(L, self->group);
}

static int split(lua_State *L) {
    pl_args args = pl_begin_call(L);
    pl_group *group = pl_check_group(args);
    int colour = lua_isnoneornil(L, 3) ? -1 : (int)pl_check_integer(args, 3, "color", 0, INT_MAX);
    int key = lua_isnoneornil(L, 4) ? 0 : (int)pl_check_integer(args, 4, "key", INT_MIN, INT_MAX);
    pl_group_handle *part = push_handle(L);
    pl_meet(args, group, args.function, false);
    pl_serve_departures(); /* MPI may have room for only so many communicators */
    part->group = pl_split_group(group, colour, key);
    pl_raise_on_mpi_failure(args);
    return part->group == NULL ? 0 : push_rank_and_size(L, part->group);
}

/* The collector cannot do this: it runs at another time on each rank. */
static int free_group(lua_State *L) {
    pl_args args = pl_begin_call(L);
    pl_group *group = pl_check_group(args);
    pl_group_handle *self = lua_touserdata(L, PL_SELF_INDEX);
    if (self->is_world)
        pl_raise(args, "the world cannot be freed");
    if (pl_has_requests_in(pl_queue_of(L), group))
        pl_raise(args, "wait for this communicator's requests first");
    self->group = NULL;
    pl_free_group(group);
    return 0;
}

static int is_freed(lua_State *L) {
    const pl_group_handle *self = luaL_checkudata(L, 1, GROUP_METATABLE);
    lua_pushboolean(L, self->group == NULL);
    return 1;
}

/* It must work after MPI has failed, too. */
static int end_job(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, PL_NAME_INDEX)};
    pl_error error;
    pl_raise_on_failure(args, pl_mpi_check_usable(&error), &error);
    pl_check_group(args);
    pl_mpi_abort(luaL_checkstring(L, 3), 1);
}

static int seconds_spent(lua_State *L) {
    lua_pushnumber(L, pl_seconds_spent(PL_COMMUNICATING));
    lua_pushnumber(L, pl_seconds_spent(PL_WAITING));
    return 2;
}

int luaopen_parlab_mpi_core(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"start", start},   {"split", split},           {"free", free_group},
        {"abort", end_job}, {"seconds", seconds_spent}, {"is_freed", is_freed},
        {NULL, NULL},
    };
    luaL_checkversion(L);
    pl_end_threads_on_close(L);
    lua_newtable(L);
    const luaL_Reg *const parts[] = {
        functions,          pl_message_functions, pl_request_functions, pl_collective_functions,
        pl_array_functions, pl_kernel_functions};
    for (size_t i = 0; i < PL_COUNT(parts); i++) {
        luaL_newmetatable(L, GROUP_METATABLE);
        lua_pushliteral(L, "handle");
        pl_push_queue(L);
        luaL_setfuncs(L, parts[i], PL_QUEUE);
    }
    pl_push_request_metatable(L);
    lua_setfield(L, -2, "request_metatable");
    return 1;
}
