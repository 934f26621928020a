/* The argument checks of lua/args.h for the Lua layer, so that both word their errors alike.
 * Each takes the name of the user's function first. */
#include <string.h>

#include "base/text.h"
#include "bind/modules.h"
#include "lua/args.h"
#include "lua/results.h"

static pl_args caller(lua_State *L) {
    return (pl_args){L, luaL_checkstring(L, 1)};
}

/* The strings stay alive in the list at `index`; the pointers, in a pushed userdata. */
static const char *const *to_words(lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TTABLE);
    size_t count = lua_rawlen(L, index);
    const char **words = lua_newuserdatauv(L, (count + 1) * sizeof *words, 0);
    for (size_t i = 0; i < count; i++) {
        int type = lua_rawgeti(L, index, (lua_Integer)i + 1);
        luaL_argexpected(L, type == LUA_TSTRING, index, "list of strings");
        words[i] = lua_tostring(L, -1);
        lua_pop(L, 1);
    }
    words[count] = NULL;
    return words;
}

static int check_number(lua_State *L) {
    pl_domain domain = (pl_domain)luaL_checkoption(L, 4, NULL, pl_domain_names);
    double value = pl_check_number(caller(L), 3, luaL_checkstring(L, 2), domain);
    if (strncmp(pl_domain_names[domain], "count", strlen("count")) == 0)
        pl_push_count(L, value);
    else
        lua_pushvalue(L, 3);
    return 1;
}

static int check_flag(lua_State *L) {
    lua_pushboolean(L, pl_check_flag(caller(L), 3, luaL_checkstring(L, 2)));
    return 1;
}

static int check_string(lua_State *L) {
    lua_pushstring(L, pl_check_string(caller(L), 3, luaL_checkstring(L, 2)));
    return 1;
}

static int check_choice(lua_State *L) {
    pl_check_choice(caller(L), 3, luaL_checkstring(L, 2), to_words(L, 4));
    lua_pushvalue(L, 3);
    return 1;
}

static int check_options(lua_State *L) {
    pl_check_options(caller(L), 2, to_words(L, 3));
    if (lua_isnil(L, 2))
        lua_newtable(L);
    else
        lua_pushvalue(L, 2);
    return 1;
}

static int raise_expected(lua_State *L) {
    pl_raise_expected(caller(L), 3, luaL_checkstring(L, 2), luaL_checkstring(L, 4));
}

static int raise_message(lua_State *L) {
    pl_raise(caller(L), "%s", luaL_checkstring(L, 2));
}

static int latest_error(lua_State *L) {
    lua_getfield(L, LUA_REGISTRYINDEX, PL_LATEST_ERROR);
    return 1;
}

static int set_latest_error(lua_State *L) {
    lua_settop(L, 1);
    lua_setfield(L, LUA_REGISTRYINDEX, PL_LATEST_ERROR);
    return 0;
}

/* nearest(word, known) */
static int nearest(lua_State *L) {
    lua_pushstring(L, pl_nearest_word(luaL_checkstring(L, 1), to_words(L, 2)));
    return 1;
}

void pl_open_check(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"number", check_number},
        {"flag", check_flag},
        {"string", check_string},
        {"choice", check_choice},
        {"options", check_options},
        {"expected", raise_expected},
        {"fail", raise_message},
        {"nearest", nearest},
        {"latest_error", latest_error},
        {"set_latest_error", set_latest_error},
        {"note_interrupt", pl_note_interrupt},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
}
