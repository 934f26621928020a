/* Dependence tests, on accesses that lua/parlab/partition/nest.lua has parsed. */
#include "partition/dependence.h"

#include "bind/modules.h"
#include "lua/args.h"
#include "lua/results.h"

static int bounded_field(lua_State *L, const char *key, int least, int most) {
    return (int)pl_integer_option((pl_args){L, "dependence"}, -1, key, least, most);
}

/* { variable = , writes = , { loop = , offset = }... } at the top; loop 0 is none. */
static pl_access to_access(lua_State *L, int loops) {
    pl_access access = {.variable = bounded_field(L, "variable", 1, INT32_MAX)};
    access.writes = pl_flag_option((pl_args){L, "dependence"}, lua_gettop(L), "writes");
    for (; access.rank < PL_MOST_SUBSCRIPTS && access.rank < (int)lua_rawlen(L, -1);
         access.rank++) {
        lua_rawgeti(L, -1, access.rank + 1);
        access.subscripts[access.rank].loop = bounded_field(L, "loop", 0, loops) - 1;
        access.subscripts[access.rank].offset = bounded_field(L, "offset", INT32_MIN, INT32_MAX);
        lua_pop(L, 1);
    }
    return access;
}

/* The arguments are the accesses in the order of the body, and the number of loops. */
static pl_access *push_accesses(lua_State *L, size_t *count, int *loops) {
    luaL_checktype(L, 1, LUA_TTABLE);
    *loops = (int)pl_check_integer((pl_args){L, "dependence"}, 2, "loops", 0, PL_MOST_LOOPS);
    *count = lua_rawlen(L, 1);
    pl_access *accesses = lua_newuserdatauv(L, *count * sizeof *accesses, 0);
    for (size_t i = 0; i < *count; i++) {
        lua_rawgeti(L, 1, (lua_Integer)i + 1);
        accesses[i] = to_access(L, *loops);
        lua_pop(L, 1);
    }
    return accesses;
}

static void push_dependence(lua_State *L, const pl_dependence *found, const pl_access *accesses,
                            int loops) {
    static const char *const kinds[] = {
        [PL_FLOW] = "flow", [PL_ANTI] = "anti", [PL_OUTPUT] = "output"};
    lua_newtable(L);
    pl_set_string(L, "kind", kinds[found->kind]);
    pl_set_integer(L, "source", found->source - accesses + 1);
    pl_set_integer(L, "sink", found->sink - accesses + 1);
    lua_newtable(L);
    lua_newtable(L);
    for (int loop = 0; loop < loops; loop++) {
        if (found->any[loop])
            lua_pushliteral(L, "*");
        else
            lua_pushinteger(L, found->distance[loop]);
        lua_rawseti(L, -3, loop + 1);
        lua_pushboolean(L, pl_carries(found, loop));
        lua_rawseti(L, -2, loop + 1);
    }
    lua_setfield(L, -3, "carried");
    lua_setfield(L, -2, "distance");
}

static int find(lua_State *L) {
    size_t count;
    int loops;
    const pl_access *accesses = push_accesses(L, &count, &loops);
    lua_newtable(L);
    lua_Integer listed = 0;
    for (size_t i = 0; i < count; i++) {
        pl_dependence found;
        for (size_t j = 0; j < count; j++) {
            if (!pl_find_dependence(&accesses[i], &accesses[j], loops, &found))
                continue;
            push_dependence(L, &found, accesses, loops);
            lua_rawseti(L, -2, ++listed);
        }
    }
    return 1;
}

static int best_order(lua_State *L) {
    size_t count;
    int loops, order[PL_MOST_LOOPS] = {0};
    bool row_major = lua_toboolean(L, 3);
    const pl_access *accesses = push_accesses(L, &count, &loops);
    pl_best_loop_order(accesses, count, loops, row_major, order);
    lua_newtable(L);
    for (int i = 0; i < loops; i++)
        pl_set_item(L, i + 1, order[i] + 1);
    return 1;
}

void pl_open_dependence(lua_State *L) {
    static const luaL_Reg functions[] = {{"find", find}, {"best_order", best_order}, {NULL, NULL}};
    luaL_newlib(L, functions);
}
