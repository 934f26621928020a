/* A large result keeps its elements in a userdata of their own, a room. Two weak tables know the
 * rooms: `used` leads from each array to its room, and `spare` is the set of those whose array has
 * gone. So the collector counts all of them, and frees what is not soon used again.
 *
 * A weak key goes only when not even a finalizer can reach it, which a __gc could not tell. */
#include "lua/recycle.h"

#include "base/clock.h"
#include "lua/results.h"
#include "lua/team.h"

enum { SMALLEST_ROOM = 1 << 20 };

/* A collection is worth it if it takes less time than faulting in the rooms that it may find. */
static const double FAULTED_BYTES_PER_SECOND = 8e9;

typedef struct {
    double bytes_used;         /* by results since the last collection */
    double collection_seconds; /* of that one */
} account;

static char account_key, used_key, spare_key; /* their addresses are keys in the registry */

static int push_registered(lua_State *L, const void *key) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, key) == LUA_TNIL) {
        lua_pop(L, 1);
        pl_push_weak_table(L, "k");
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, key);
    }
    return lua_gettop(L);
}

/* Puts the value at the top into a set, or takes it out. */
static void set_member(lua_State *L, int set, bool is_member) {
    lua_pushvalue(L, -1);
    if (is_member)
        lua_pushboolean(L, true);
    else
        lua_pushnil(L);
    lua_rawset(L, set);
}

static bool push_spare_room(lua_State *L, int spare, size_t bytes) {
    for (lua_pushnil(L); lua_next(L, spare);) {
        lua_pop(L, 1);
        if (lua_rawlen(L, -1) == bytes) {
            set_member(L, spare, false);
            return true;
        }
    }
    return false;
}

/* Holds on to all rooms during a collection. Those whose array it takes become spare. */
static void find_spare_rooms(lua_State *L, int used, int spare) {
    lua_newtable(L);
    int held = lua_gettop(L);
    for (lua_pushnil(L); lua_next(L, used); lua_pop(L, 1))
        set_member(L, held, true);
    lua_gc(L, LUA_GCCOLLECT);
    for (lua_pushnil(L); lua_next(L, used); lua_pop(L, 1))
        set_member(L, held, false);
    for (lua_pushnil(L); lua_next(L, held);) {
        lua_pop(L, 1);
        set_member(L, spare, true);
    }
    lua_pop(L, 1);
}

static void push_room(pl_args args, int used, int spare, double bytes) {
    lua_State *L = args.L;
    account *self = pl_find_singleton(L, &account_key, sizeof *self, NULL);
    bool is_due = self->bytes_used > self->collection_seconds * FAULTED_BYTES_PER_SECOND;
    bool is_found = push_spare_room(L, spare, (size_t)bytes);
    if (!is_found && is_due && lua_gc(L, LUA_GCISRUNNING) == 1) {
        double start = pl_clock();
        find_spare_rooms(L, used, spare);
        *self = (account){0, pl_clock() - start};
        is_found = push_spare_room(L, spare, (size_t)bytes);
    }
    if (!is_found)
        pl_memory_prefer_huge_pages(pl_push_room(args, bytes, "the array"), (size_t)bytes);
    self->bytes_used += bytes;
}

parlab_array *pl_push_recycled_array(pl_args args, parlab_array layout) {
    lua_State *L = args.L;
    double bytes = (double)layout.length * (double)pl_dtype_size(layout.dtype);
    if (bytes < SMALLEST_ROOM)
        return pl_push_array(args, layout);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    int used = push_registered(L, &used_key), spare = push_registered(L, &spare_key);
    push_room(args, used, spare, PARLAB_ALIGNMENT + bytes);
    parlab_array *array = pl_push_array_in(L, -1, layout);
    lua_pushvalue(L, -1);
    lua_pushvalue(L, -3);
    lua_rawset(L, used);
    lua_replace(L, used);
    lua_settop(L, used);
    return array;
}
