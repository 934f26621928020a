/* core.shuffle: grouping by the keys of a MapReduce job, which are numbers and strings. Their order
 * depends on neither the process nor the locale. */
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "bind/modules.h"
#include "lua/args.h"
#include "workers/groups.h"
#include "workers/map_task.h"
#include "workers/pieces.h"

/* groups(partitions) gives them, and their `emit`. */
static int new_groups(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"begin", pl_begin_map_task},
        {"finish", pl_finish_map_task},
        {"commit", pl_commit_map_task},
        {"pieces", pl_make_pieces},
        {NULL, NULL},
    };
    lua_Integer partitions = luaL_checkinteger(L, 1);
    luaL_argcheck(L, partitions >= 1 && partitions <= INT16_MAX, 1, "out of range");
    pl_push_groups(L, partitions, methods);
    return 2;
}

typedef struct {
    long double number; /* which holds every integer and every float */
    const char *text;   /* NULL for a number */
    size_t length;
    uint64_t start; /* its first bytes, which settle most comparisons without a miss of the cache */
    lua_Integer position;
} key;

static uint64_t start_of(const char *text, size_t length) {
    uint64_t start = 0;
    for (size_t i = 0; i < sizeof start; i++)
        start = start << 8 | (i < length ? (unsigned char)text[i] : 0);
    return start;
}

static int compare(const void *first, const void *second) {
    const key *a = first, *b = second;
    if (a->text == NULL || b->text == NULL)
        return a->text ? 1 : b->text ? -1 : (a->number > b->number) - (a->number < b->number);
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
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
        keys[i].start = start_of(keys[i].text, keys[i].length);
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
    static const luaL_Reg functions[] = {{"groups", new_groups},
                                         {"merge", pl_merge_pieces},
                                         {"sorted_keys", sorted_keys},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
}
