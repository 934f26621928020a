#include "workers/mirror.h"

#include <lualib.h>
#include <string.h>

#include "lua/results.h"
#include "workers/fetch.h"
#include "workers/paths.h"
#include "workers/standard.h"

/* Each mirror has a metatable of its own, with these: the fields as they were fetched; the keys of
 * those that are not lasting; the caller's table as pl_fetch_field takes it; and the worker's own
 * table, if there is one. */
enum { FETCHED = 1, PASSING, SOURCE, OWN };

/* Their addresses are keys in the registry: of what copied code gets for each own value, and of the
 * mirrors that have fields. */
static char reflections_key, used_key;

static char absent; /* its address is the fetched value of a field that is nil */

static int push_part(lua_State *L, int mirror, int part) {
    lua_getmetatable(L, mirror);
    int type = lua_rawgeti(L, -1, part);
    lua_remove(L, -2);
    return type;
}

static void mark_used(lua_State *L, int mirror) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &used_key);
    lua_pushvalue(L, mirror);
    lua_pushboolean(L, true);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

/* Pushes the field. One that was fetched before and is not in the mirror is nil. */
static void fetch_field(lua_State *L, int mirror, int key, pl_reader reader) {
    lua_getmetatable(L, mirror);
    int metatable = lua_gettop(L), fetched = metatable + 1, source = metatable + 2;
    lua_rawgeti(L, metatable, FETCHED);
    lua_pushvalue(L, key);
    if (lua_rawget(L, fetched) != LUA_TNIL) {
        lua_pushnil(L);
        return;
    }
    lua_pop(L, 1);
    lua_rawgeti(L, metatable, SOURCE);
    pl_fetched outcome = PL_NO_SUCH_TABLE;
    if (pl_state_of(L)->region != NULL) /* a finalizer may run between calls */
        outcome = pl_fetch_field(L, source, key, reader);
    if (outcome == PL_NO_SUCH_TABLE) {
        if (lua_rawgeti(L, metatable, OWN) == LUA_TTABLE) {
            lua_pushvalue(L, key);
            lua_rawget(L, -2);
        }
        return;
    }
    if (!lua_rawequal(L, key, key) || lua_isnil(L, key))
        return;
    if (lua_isnil(L, -1) && reader != PL_LUA_CODE && outcome != PL_LASTING)
        return; /* Lua code may get an error instead */
    mark_used(L, mirror);
    if (outcome != PL_LASTING) {
        lua_rawgeti(L, metatable, PASSING);
        lua_pushvalue(L, key);
        lua_pushboolean(L, true);
        lua_rawset(L, -3);
        lua_pop(L, 1);
    }
    lua_pushvalue(L, key);
    if (lua_isnil(L, -2))
        lua_pushlightuserdata(L, &absent);
    else
        lua_pushvalue(L, -2);
    lua_rawset(L, fetched);
    lua_pushvalue(L, key);
    lua_pushvalue(L, -2);
    lua_rawset(L, mirror);
}

static int read_field(lua_State *L) {
    lua_Debug reader;
    bool is_lua =
        lua_getstack(L, 1, &reader) && lua_getinfo(L, "f", &reader) && !lua_iscfunction(L, -1);
    fetch_field(L, 1, 2, is_lua ? PL_LUA_CODE : PL_C_CODE);
    return 1;
}

static int refuse_assignment(lua_State *L, int mirror, int key) {
    const char *name = luaL_tolstring(L, key, NULL), *module = LUA_GNAME;
    if (push_part(L, mirror, SOURCE) == LUA_TSTRING)
        module = lua_tostring(L, -1);
    else if (lua_tointeger(L, -1) == PL_STRING_METATABLE)
        module = LUA_STRLIBNAME;
    luaL_where(L, 1);
    if (strcmp(module, LUA_GNAME) == 0)
        lua_pushfstring(L,
                        "a worker assigns to the global '%s', which the caller would never see. "
                        "Declare it local, and return it or keep it in an array",
                        name);
    else
        lua_pushfstring(L, "a worker changed '%s' in the module '%s', but has only a copy", name,
                        module);
    lua_pushliteral(L, "; scratch = true allows it");
    lua_concat(L, 3);
    return pl_refuse_in_worker(L);
}

/* A field that exists may be put back, so there only the end of the call tells. */
static int write_field(lua_State *L) {
    if (!pl_check_region(L)->scratch) {
        fetch_field(L, 1, 2, PL_TRAVERSAL);
        if (lua_isnil(L, -1))
            return refuse_assignment(L, 1, 2);
    } else {
        mark_used(L, 1);
        push_part(L, 1, FETCHED);
        lua_pushvalue(L, 2);
        lua_pushboolean(L, true);
        lua_rawset(L, -3);
    }
    lua_settop(L, 3);
    lua_rawset(L, 1);
    return 0;
}

static int next_field(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 2);
    return lua_next(L, 1) ? 2 : 0;
}

static int list_fields(lua_State *L) {
    pl_fill_mirror(L, 1);
    lua_pushcfunction(L, next_field);
    lua_pushvalue(L, 1);
    return 2;
}

/* `pl` prints as its page of help. */
static int to_string(lua_State *L) {
    if (push_part(L, 1, OWN) == LUA_TNIL || !luaL_callmeta(L, -1, "__tostring"))
        lua_pushfstring(L, "table: %p", lua_topointer(L, 1));
    return 1;
}

/* Replaces the own table or nil, and the source above it, by a mirror. */
static void make_mirror(lua_State *L) {
    static const luaL_Reg events[] = {
        {"__index", read_field},
        {"__newindex", write_field},
        {"__pairs", list_fields},
        {"__tostring", to_string},
        {NULL, NULL},
    };
    luaL_newlib(L, events);
    lua_insert(L, -3);
    lua_rawseti(L, -3, SOURCE);
    lua_rawseti(L, -2, OWN);
    lua_newtable(L);
    lua_rawseti(L, -2, FETCHED);
    lua_newtable(L);
    lua_rawseti(L, -2, PASSING);
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_newtable(L);
    lua_insert(L, -2);
    lua_setmetatable(L, -2);
}

bool pl_is_mirror(lua_State *L, int index) {
    if (!lua_istable(L, index) || luaL_getmetafield(L, index, "__index") == LUA_TNIL)
        return false;
    bool is_mirror = lua_tocfunction(L, -1) == read_field;
    lua_pop(L, 1);
    return is_mirror;
}

void pl_fill_mirror(lua_State *L, int index) {
    if (!pl_is_mirror(L, index))
        return;
    int mirror = lua_absindex(L, index), source = lua_gettop(L) + 1, keys = source + 1;
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    push_part(L, mirror, SOURCE);
    if (pl_fetch_keys(L, source, pl_fill_mirror) != PL_NO_SUCH_TABLE)
        for (lua_Integer i = 1; lua_rawgeti(L, keys, i) != LUA_TNIL; i++, lua_settop(L, keys))
            fetch_field(L, mirror, keys + 1, PL_TRAVERSAL);
    lua_settop(L, source - 1);
}

void pl_set_reflection(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &reflections_key);
    lua_pushvalue(L, -3);
    lua_pushvalue(L, -3);
    lua_rawset(L, -3);
    lua_pop(L, 2);
}

void pl_reflect(lua_State *L, pl_path path) {
    int own = lua_gettop(L);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &reflections_key);
    lua_pushvalue(L, own);
    if (lua_rawget(L, -2) != LUA_TNIL) {
        lua_replace(L, own);
    } else if (lua_istable(L, own) &&
               (pl_is_standard_library(path.keys) || pl_is_part_of_parlab(L, own))) {
        lua_pushvalue(L, own);
        lua_pushvalue(L, own);
        lua_pushlstring(L, path.keys, path.size);
        make_mirror(L);
        lua_pushlstring(L, path.keys, path.size);
        pl_add_alias(L, -2);
        lua_copy(L, -1, own);
        pl_set_reflection(L);
    }
    lua_settop(L, own);
}

void pl_push_mirror(lua_State *L, pl_path path) {
    lua_pushnil(L);
    lua_pushlstring(L, path.keys, path.size);
    make_mirror(L);
}

void pl_push_environment_mirror(lua_State *L, int64_t number) {
    lua_pushnil(L);
    lua_pushinteger(L, number);
    make_mirror(L);
}

void pl_open_mirrors(lua_State *L) {
    int top = lua_gettop(L), metatable = top + 2;
    lua_newtable(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &reflections_key);
    lua_newtable(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &used_key);
    lua_pushliteral(L, "");
    if (lua_getmetatable(L, -1)) {
        lua_getfield(L, metatable, "__index");
        pl_reflect(L, (pl_path){LUA_STRLIBNAME, sizeof LUA_STRLIBNAME});
        lua_setfield(L, metatable, "__index");
        pl_push_environment_mirror(L, PL_STRING_METATABLE);
        lua_setfield(L, metatable, "__metatable");
    }
    lua_settop(L, top);
}

void pl_note_raw_write(lua_State *L, int index) {
    if (pl_is_mirror(L, index))
        mark_used(L, lua_absindex(L, index));
}

/* Calls `visit` with the stack indices of each mirror in use and of its fetched fields. */
static void visit_mirrors(lua_State *L, void (*visit)(lua_State *L, int mirror, int fetched)) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &used_key);
    int used = lua_gettop(L), mirror = used + 1;
    for (lua_pushnil(L); lua_next(L, used); lua_settop(L, mirror)) {
        lua_getmetatable(L, mirror);
        lua_rawgeti(L, -1, FETCHED);
        visit(L, mirror, lua_gettop(L));
    }
    lua_pop(L, 1);
}

/* The one that lua_next has just given. */
static void remove_key(lua_State *L, int table) {
    lua_pushvalue(L, -2);
    lua_pushnil(L);
    lua_rawset(L, table);
}

static void forget_absent_fields(lua_State *L, int mirror, int fetched) {
    (void)mirror;
    for (lua_pushnil(L); lua_next(L, fetched); lua_pop(L, 1))
        if (lua_touserdata(L, -1) == &absent)
            remove_key(L, fetched);
}

void pl_forget_absent_fields(lua_State *L) {
    visit_mirrors(L, forget_absent_fields);
}

/* Of the two values at the top. */
static bool are_same(lua_State *L) {
    if (!lua_rawequal(L, -1, -2))
        return !lua_rawequal(L, -1, -1) && !lua_rawequal(L, -2, -2); /* two NaNs */
    return lua_isinteger(L, -1) == lua_isinteger(L, -2);
}

/* Raises unless `other` has each entry of `table`, and returns their number. */
static int64_t check_entries(lua_State *L, int mirror, int table, int other) {
    int64_t count = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        if (lua_touserdata(L, -1) == &absent)
            continue;
        lua_pushvalue(L, -2);
        lua_rawget(L, other);
        if (!are_same(L))
            refuse_assignment(L, mirror, lua_gettop(L) - 2);
        lua_pop(L, 1);
        count++;
    }
    return count;
}

static void refuse_changes(lua_State *L, int mirror, int fetched) {
    int64_t count = check_entries(L, mirror, fetched, mirror);
    for (lua_pushnil(L); lua_next(L, mirror); lua_pop(L, 1))
        count--;
    if (count != 0)
        check_entries(L, mirror, mirror, fetched);
}

void pl_refuse_changed_mirrors(lua_State *L) {
    visit_mirrors(L, refuse_changes);
}

static void empty_mirror(lua_State *L, int mirror, int fetched) {
    int used = mirror - 1;
    pl_empty_table(L, mirror);
    pl_empty_table(L, fetched);
    push_part(L, mirror, PASSING);
    pl_empty_table(L, lua_gettop(L));
    lua_pushvalue(L, mirror);
    lua_pushnil(L);
    lua_rawset(L, used);
}

static void forget_passing_fields(lua_State *L, int mirror, int fetched) {
    if (push_part(L, mirror, SOURCE) != LUA_TSTRING) {
        empty_mirror(L, mirror, fetched);
        return;
    }
    push_part(L, mirror, PASSING);
    int passing = lua_gettop(L);
    for (lua_pushnil(L); lua_next(L, passing); lua_pop(L, 1)) {
        remove_key(L, mirror);
        remove_key(L, fetched);
        remove_key(L, passing);
    }
    lua_pushnil(L);
    if (!lua_next(L, fetched))
        empty_mirror(L, mirror, fetched); /* later calls need not visit it */
}

void pl_forget_passing_fields(lua_State *L) {
    visit_mirrors(L, forget_passing_fields);
}

void pl_empty_mirrors(lua_State *L) {
    visit_mirrors(L, empty_mirror);
}
