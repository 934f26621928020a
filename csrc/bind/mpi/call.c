#include "bind/mpi/call.h"

#include "lua/interrupt.h"
#include "mpi/departure.h"
#include "mpi/runtime.h"

static void *test_handle(lua_State *L, int index) {
    void *data = lua_touserdata(L, index);
    if (data == NULL || !lua_getmetatable(L, index))
        return NULL;
    bool matches = lua_rawequal(L, -1, lua_upvalueindex(PL_GROUP_METATABLE));
    lua_pop(L, 1);
    return matches ? data : NULL;
}

void pl_raise_on_failure(pl_args args, pl_status status, const pl_error *error) {
    if (status != PL_OK)
        pl_raise(args, "%s", error->message);
}

void pl_raise_on_mpi_failure(pl_args args) {
    pl_error error;
    if (pl_mpi_has_failed())
        pl_raise_on_failure(args, pl_mpi_outcome(&error), &error);
}

pl_args pl_begin_call(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, PL_NAME_INDEX)};
    pl_error error;
    pl_raise_on_failure(args, pl_mpi_check_usable(&error), &error);
    pl_raise_on_mpi_failure(args);
    if (pl_has_announced_end())
        pl_raise(args, "this rank has ended: a state closed long before its messages arrived");
    return args;
}

pl_group *pl_check_group(pl_args args) {
    lua_pushvalue(args.L, lua_upvalueindex(PL_HANDLE_KEY));
    if (lua_istable(args.L, PL_SELF_INDEX))
        lua_rawget(args.L, PL_SELF_INDEX);
    const pl_group_handle *self = test_handle(args.L, -1);
    if (self == NULL)
        pl_raise(args, "call it on a communicator, with a colon");
    if (self->group == NULL)
        pl_raise(args, "this communicator has been freed");
    lua_replace(args.L, PL_SELF_INDEX);
    return self->group;
}

int pl_check_rank(pl_args args, int index, const char *name, const pl_group *group) {
    return (int)pl_check_integer(args, index, name, 0, group->size - 1);
}

void pl_raise_interrupted_collective(pl_args args) {
    pl_mpi_note_failure("a collective was interrupted");
    pl_raise_interrupted(args);
}
