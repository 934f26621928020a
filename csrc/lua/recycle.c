/* A large result keeps its elements in a userdata of their own, a room. Three tables know of it:
 *
 *     taken    the set of rooms that an array had at the last collection, or has got since
 *     owners   from each such array, weakly, to its room
 *     spare    the weak set of rooms whose array has gone
 *
 * So the collector counts every room, and frees one that stays spare for a cycle. A weak key goes
 * only when not even a finalizer can reach it, which a __gc of the array could not tell. */
#include "lua/recycle.h"

#include "base/clock.h"
#include "lua/results.h"
#include "lua/team.h"

enum { SMALLEST_ROOM = 1 << 20 };

/* A collection is worth it if it takes less time than faulting in the rooms that it may find.
 * However long it takes, it comes before they are half of the heap. */
static const double FAULTED_BYTES_PER_SECOND = 8e9;

typedef struct {
    double allowance; /* the bytes that results may take before a collection is due */
    bool awaits_collection;
} account;

static char account_key, taken_key, owners_key, spare_key; /* their addresses are registry keys */

static account *find_account(lua_State *L) {
    return pl_find_singleton(L, &account_key, sizeof(account), NULL);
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

/* Has `callback` called after the next collection, as the finalizer of some garbage. */
static void await_collection(lua_State *L, lua_CFunction callback) {
    account *self = find_account(L);
    if (self->awaits_collection)
        return;
    lua_newuserdatauv(L, 0, 0);
    lua_pushcfunction(L, callback);
    pl_set_metafield(L, "__gc");
    lua_pop(L, 1);
    self->awaits_collection = true;
}

static int find_spare_rooms(lua_State *L) {
    find_account(L)->awaits_collection = false;
    int taken = pl_push_registered(L, &taken_key, "");
    int spare = pl_push_registered(L, &spare_key, "k");
    int owners = pl_push_registered(L, &owners_key, "k");
    lua_newtable(L);
    int owned = lua_gettop(L);
    bool is_any_owned = false;
    for (lua_pushnil(L); lua_next(L, owners); lua_pop(L, 1)) {
        set_member(L, owned, true);
        is_any_owned = true;
    }
    lua_pushvalue(L, owned);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &taken_key);
    for (lua_pushnil(L); lua_next(L, taken);) {
        lua_copy(L, -2, -1);
        bool is_owned = lua_rawget(L, owned) != LUA_TNIL;
        lua_pop(L, 1);
        set_member(L, spare, !is_owned);
    }
    if (is_any_owned)
        await_collection(L, find_spare_rooms);
    return 0;
}

static bool push_spare_room(lua_State *L, size_t bytes) {
    int spare = pl_push_registered(L, &spare_key, "k");
    for (lua_pushnil(L); lua_next(L, spare);) {
        lua_pop(L, 1);
        if (lua_rawlen(L, -1) == bytes) {
            set_member(L, spare, false);
            lua_replace(L, spare);
            return true;
        }
    }
    lua_pop(L, 1);
    return false;
}

static void push_room(pl_args args, double bytes) {
    lua_State *L = args.L;
    account *self = find_account(L);
    bool is_found = push_spare_room(L, (size_t)bytes);
    if (!is_found && self->allowance < 0 && lua_gc(L, LUA_GCISRUNNING) == 1) {
        double start = pl_clock();
        lua_gc(L, LUA_GCCOLLECT);
        double heap = 1024.0 * lua_gc(L, LUA_GCCOUNT);
        self->allowance = pl_smaller((pl_clock() - start) * FAULTED_BYTES_PER_SECOND, heap / 2);
        is_found = push_spare_room(L, (size_t)bytes);
    }
    if (!is_found)
        pl_memory_prefer_huge_pages(pl_push_room(args, bytes, "the array"), (size_t)bytes);
    self->allowance -= bytes;
}

parlab_array *pl_push_recycled_array(pl_args args, parlab_array layout) {
    lua_State *L = args.L;
    double bytes = (double)layout.length * (double)pl_dtype_size(layout.dtype);
    if (bytes < SMALLEST_ROOM)
        return pl_push_array(args, layout);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    push_room(args, PARLAB_ALIGNMENT + bytes);
    int room = lua_gettop(L);
    parlab_array *array = pl_push_array_in(L, room, layout);
    int owners = pl_push_registered(L, &owners_key, "k");
    lua_pushvalue(L, room + 1);
    lua_pushvalue(L, room);
    lua_rawset(L, owners);
    int taken = pl_push_registered(L, &taken_key, "");
    lua_pushvalue(L, room);
    set_member(L, taken, true);
    await_collection(L, find_spare_rooms);
    lua_settop(L, room + 1);
    lua_replace(L, room);
    return array;
}
