/* core.shuffle: the keys of a MapReduce job, which are numbers and strings. Neither their hash nor
 * their order depends on the process or the locale. */
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/random.h"
#include "bind/modules.h"
#include "lua/args.h"

/* hash(key, count) gives a partition from 1: FNV-1a, mixed so that its low bits are as good. */
static int hash(lua_State *L) {
    lua_Integer count = luaL_checkinteger(L, 2);
    luaL_argcheck(L, count > 0, 2, "no partitions");
    double number = lua_type(L, 1) == LUA_TNUMBER ? lua_tonumber(L, 1) : 0;
    size_t size = sizeof number;
    const char *bytes =
        lua_type(L, 1) == LUA_TNUMBER ? (const char *)&number : luaL_checklstring(L, 1, &size);
    uint64_t sum = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ (unsigned char)bytes[i]) * 0x100000001b3;
    lua_pushinteger(L, 1 + (lua_Integer)(pl_random_bits(sum, 0) % (uint64_t)count));
    return 1;
}

typedef struct {
    long double number; /* which holds every integer and every float */
    const char *text;   /* NULL for a number */
    size_t length;
    lua_Integer position;
} key;

static int compare(const void *first, const void *second) {
    const key *a = first, *b = second;
    if (a->text == NULL || b->text == NULL)
        return a->text ? 1 : b->text ? -1 : (a->number > b->number) - (a->number < b->number);
    int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

/* sorted_keys(fn, table): the numbers rising, and then the strings by their bytes. */
static int sorted_keys(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_settop(L, 2);
    lua_newtable(L);
    lua_Integer count = 0;
    for (lua_pushnil(L); lua_next(L, 2); lua_rawseti(L, 3, ++count)) {
        if (!lua_isstring(L, -2))
            pl_raise_expected(args, -2, "each key", "a string or a number");
        lua_copy(L, -2, -1);
    }
    /* A userdata is not aligned for a long double. */
    char *room = pl_push_room(args, ((double)count + 1) * sizeof(key), "the keys");
    key *keys = (key *)(room + -(uintptr_t)room % _Alignof(key));
    for (lua_Integer i = 0; i < count; i++, lua_pop(L, 1)) {
        keys[i] = (key){.position = i + 1};
        if (lua_rawgeti(L, 3, i + 1) == LUA_TSTRING)
            keys[i].text = lua_tolstring(L, -1, &keys[i].length);
        else
            keys[i].number =
                lua_isinteger(L, -1) ? (long double)lua_tointeger(L, -1) : lua_tonumber(L, -1);
    }
    qsort(keys, (size_t)count, sizeof *keys, compare);
    lua_createtable(L, (int)pl_min(count, INT_MAX), 0);
    for (lua_Integer i = 0; i < count; i++) {
        lua_rawgeti(L, 3, keys[i].position);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

void pl_open_shuffle(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"hash", hash}, {"sorted_keys", sorted_keys}, {NULL, NULL}};
    luaL_newlib(L, functions);
}
