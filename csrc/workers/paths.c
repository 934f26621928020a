#include "workers/paths.h"

#include <lualib.h>
#include <string.h>

#include "lua/results.h"
#include "workers/foreign.h"
#include "workers/standard.h"

/* Its address is the registry's key for the paths by value. [1] is the checksum of the modules that
 * they were found in. */
static char paths_key;

/* Likewise, of the classes of parlab's objects: each leads to its path, and back. */
static char classes_key;

static char aliases_key; /* its address is a key in a worker's registry */

static lua_Integer checksum(lua_State *L, int loaded) {
    uintptr_t sum = 0;
    for (lua_pushnil(L); lua_next(L, loaded); lua_pop(L, 1))
        sum += (uintptr_t)lua_topointer(L, -1);
    return (lua_Integer)sum;
}

/* Pushes the path of the entry that lua_next has just given. */
static void push_longer_path(lua_State *L, int path) {
    lua_pushvalue(L, path);
    lua_pushvalue(L, -3);
    lua_pushlstring(L, "", 1);
    lua_concat(L, 3);
}

/* Pops a path, and lists it for the value below unless that has one. */
static void list(lua_State *L, int paths) {
    lua_pushvalue(L, -2);
    if (lua_rawget(L, paths) == LUA_TNIL) {
        lua_pushvalue(L, -3);
        lua_pushvalue(L, -3);
        lua_rawset(L, paths);
    }
    lua_pop(L, 2);
}

static bool has_raw_field(lua_State *L, int table, const char *key) {
    lua_pushstring(L, key);
    bool has = lua_rawget(L, table) != LUA_TNIL;
    lua_pop(L, 1);
    return has;
}

/* A module may ask whether a value has its own metatable, which a copy of that would fail. */
static void list_classes(lua_State *L, int paths, int module, int path) {
    for (lua_pushnil(L); lua_next(L, module); lua_pop(L, 1))
        if (lua_type(L, -2) == LUA_TSTRING && lua_istable(L, -1) &&
            has_raw_field(L, lua_gettop(L), "__index")) {
            push_longer_path(L, path);
            list(L, paths);
        }
}

/* They share the metatable that makes them print their help. */
bool pl_is_part_of_parlab(lua_State *L, int index) {
    int top = lua_gettop(L);
    bool is_part = lua_istable(L, index) && lua_getmetatable(L, index) &&
                   lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE) == LUA_TTABLE &&
                   lua_getfield(L, -1, "parlab") == LUA_TTABLE && lua_getmetatable(L, -1) &&
                   lua_rawequal(L, -1, top + 1);
    lua_settop(L, top);
    return is_part;
}

/* The chunk name of the value at the top, if it is a function; else "". */
static const char *source_of(lua_State *L) {
    lua_Debug function = {.source = ""};
    if (lua_isfunction(L, -1)) {
        lua_pushvalue(L, -1);
        lua_getinfo(L, ">S", &function);
    }
    return function.source;
}

/* Lists the parts of the table below the path at the top, and those of their functions that come
 * from parlab's folder and not from the user. It pops both. */
// NOLINTNEXTLINE(misc-no-recursion): it goes one level down
static void list_parlab(lua_State *L, int paths, const char *folder, size_t length, bool is_top) {
    int path = lua_gettop(L), table = path - 1;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        bool is_part = is_top && pl_is_part_of_parlab(L, -1);
        if (lua_type(L, -2) != LUA_TSTRING ||
            !(is_part || strncmp(source_of(L), folder, length) == 0))
            continue;
        push_longer_path(L, path);
        list(L, paths);
        if (is_part) {
            push_longer_path(L, path);
            lua_pushvalue(L, -2);
            lua_insert(L, -2);
            list_parlab(L, paths, folder, length, false);
        }
    }
    lua_settop(L, table - 1);
}

/* `require` gives a module's chunk its name. */
static const char *module_being_loaded(lua_State *L) {
    lua_Debug frame;
    for (int level = 1; lua_getstack(L, level, &frame); level++)
        if (lua_getinfo(L, "S", &frame) && strcmp(frame.what, "main") == 0)
            return lua_getlocal(L, &frame, -1) ? lua_tostring(L, -1) : NULL;
    return NULL;
}

/* Its path is the module, an empty key and the name. */
void pl_name_class(lua_State *L, int index, const char *name) {
    int top = lua_gettop(L);
    const char *module = module_being_loaded(L);
    if (module != NULL && pl_is_built_in(module)) {
        pl_push_registered(L, &classes_key, "k");
        lua_pushfstring(L, "%s%c%c%s%c", module, 0, 0, name, 0);
        lua_pushvalue(L, index);
        lua_pushvalue(L, -2);
        lua_rawset(L, -4);
        lua_pushvalue(L, index);
        lua_rawset(L, -3);
    }
    lua_settop(L, top);
}

void pl_push_class(lua_State *L, pl_path path) {
    pl_push_registered(L, &classes_key, "k");
    lua_pushlstring(L, path.keys, path.size);
    lua_rawget(L, -2);
    lua_remove(L, -2);
}

static void list_library(lua_State *L, int loaded, int paths) {
    static const char loaded_path[] = LUA_LOADLIBNAME "\0loaded";
    int top = lua_gettop(L);
    lua_pushvalue(L, loaded);
    lua_pushlstring(L, loaded_path, sizeof loaded_path);
    list(L, paths);
    pl_push_registered(L, &classes_key, "k");
    for (lua_pushnil(L); lua_next(L, -2);)
        if (lua_istable(L, -2))
            list(L, paths);
        else
            lua_pop(L, 1);
    if (lua_getfield(L, loaded, "parlab") == LUA_TTABLE) {
        lua_getfield(L, -1, "study");
        const char *source = source_of(L), *file = strstr(source, "parlab/init.lua");
        lua_pushvalue(L, -2);
        lua_pushlstring(L, "parlab", sizeof "parlab");
        if (file != NULL)
            list_parlab(L, paths, source, (size_t)(file - source) + strlen("parlab/"), true);
    }
    lua_settop(L, top);
}

static void list_modules(lua_State *L, int loaded, int paths, bool built_in) {
    lua_pushliteral(L, "");
    int root = lua_gettop(L), module = root + 2;
    for (lua_pushnil(L); lua_next(L, loaded); lua_pop(L, 1))
        if (lua_type(L, -2) == LUA_TSTRING && pl_is_built_in(lua_tostring(L, -2)) == built_in &&
            (lua_istable(L, -1) || lua_isfunction(L, -1) || lua_isuserdata(L, -1))) {
            push_longer_path(L, root);
            list(L, paths);
        }
    for (lua_pushnil(L); lua_next(L, loaded); lua_settop(L, module - 1))
        if (lua_type(L, -2) == LUA_TSTRING && pl_is_built_in(lua_tostring(L, -2)) == built_in &&
            lua_istable(L, -1) && !pl_is_standard_library(lua_tostring(L, -2)) &&
            !pl_is_part_of_parlab(L, -1)) {
            push_longer_path(L, root);
            list_classes(L, paths, module, module + 1);
        }
    lua_pop(L, 1);
}

static void push_paths(lua_State *L) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    int loaded = lua_gettop(L), paths = loaded + 1;
    lua_Integer now = checksum(L, loaded);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &paths_key) != LUA_TTABLE ||
        lua_rawgeti(L, paths, 1) != LUA_TNUMBER || lua_tointeger(L, -1) != now) {
        lua_settop(L, loaded);
        pl_push_weak_table(L, "k");
        list_library(L, loaded, paths);
        list_modules(L, loaded, paths, true);
        list_modules(L, loaded, paths, false);
        lua_pushinteger(L, now);
        lua_rawseti(L, paths, 1);
        lua_pushvalue(L, paths);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &paths_key);
    }
    lua_settop(L, paths);
    lua_remove(L, loaded);
}

/* Lists the C functions of the table below the path at the top, and pops both. */
// NOLINTNEXTLINE(misc-no-recursion): it goes only `depth` deep
static void list_functions(lua_State *L, int paths, int depth) {
    int path = lua_gettop(L), table = path - 1;
    for (lua_pushnil(L); lua_istable(L, table) && lua_next(L, table); lua_pop(L, 1)) {
        bool deeper = depth > 1 && lua_istable(L, -1);
        bool is_own = lua_iscfunction(L, -1) && !pl_is_stand_in(L, -1) &&
                      !pl_find_standard_function(lua_tocfunction(L, -1));
        if (lua_type(L, -2) != LUA_TSTRING || !(deeper || is_own))
            continue;
        push_longer_path(L, path);
        if (deeper) {
            lua_pushvalue(L, -2);
            lua_insert(L, -2);
            list_functions(L, paths, depth - 1);
        } else {
            list(L, paths);
        }
    }
    lua_settop(L, table - 1);
}

static void list_module(lua_State *L, int loaded, int paths, const char *name) {
    lua_getfield(L, loaded, name);
    lua_pushlstring(L, name, strlen(name) + 1);
    list_functions(L, paths, 2);
}

/* Of the value at the top. */
static bool is_mostly_c(lua_State *L) {
    int c_functions = 0, others = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_iscfunction(L, -1))
            c_functions++;
        else
            others++;
    }
    return c_functions > others + 1;
}

/* A function may have several paths, so those that a fresh module is likely to have come first. */
static void list_all_functions(lua_State *L, int paths) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    int loaded = lua_gettop(L);
    list_module(L, loaded, paths, "parlab.core");
    for (int round = 0; round < 2; round++)
        for (lua_pushnil(L); lua_next(L, loaded); lua_pop(L, 1))
            if (lua_type(L, -2) == LUA_TSTRING && lua_istable(L, -1) &&
                !pl_is_standard_library(lua_tostring(L, -2)) && is_mostly_c(L) == (round == 0))
                list_module(L, loaded, paths, lua_tostring(L, -2));
    lua_pop(L, 1);
}

/* A host's own `print` cannot run in another state, and Lua's is the nearest thing. */
static const pl_standard_function *find_standard(lua_State *L, int index) {
    static const pl_standard_function print = {NULL, LUA_GNAME, "print"};
    const pl_standard_function *standard = pl_find_standard_function(lua_tocfunction(L, index));
    lua_pushglobaltable(L);
    lua_pushliteral(L, "print");
    lua_rawget(L, -2);
    bool is_print = lua_rawequal(L, -1, index);
    lua_pop(L, 2);
    return standard == NULL && is_print ? &print : standard;
}

/* One that has no path is listed as false, to spare the next call the search. */
static void list_c_function(lua_State *L, int paths, int index) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    const pl_standard_function *standard = find_standard(L, index);
    if (standard == NULL)
        list_all_functions(L, paths);
    lua_pushvalue(L, index);
    if (standard != NULL && standard->library != NULL)
        lua_pushfstring(L, "%s%c%s%c", standard->library, 0, standard->key, 0);
    else
        lua_pushboolean(L, false);
    list(L, paths);
    lua_pop(L, 1);
}

/* Replaces a table of paths, or nil, at the top by the value's path; or pops it. */
static bool look_up(lua_State *L, int index) {
    if (lua_istable(L, -1)) {
        lua_pushvalue(L, index);
        lua_rawget(L, -2);
        lua_remove(L, -2);
    }
    if (lua_type(L, -1) == LUA_TSTRING)
        return true;
    lua_pop(L, 1);
    return false;
}

static bool push_alias(lua_State *L, int index) {
    if (pl_state_of(L) == NULL)
        return false;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &aliases_key);
    return look_up(L, index);
}

void pl_add_alias(lua_State *L, int index) {
    index = lua_absindex(L, index);
    pl_push_registered(L, &aliases_key, "k");
    lua_pushvalue(L, index);
    lua_pushvalue(L, -3);
    lua_rawset(L, -3);
    lua_pop(L, 2);
}

bool pl_push_known_path(lua_State *L, int index) {
    index = lua_absindex(L, index);
    if (push_alias(L, index))
        return true;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &paths_key);
    return look_up(L, index);
}

bool pl_push_module_path(lua_State *L, int index, int known) {
    index = lua_absindex(L, index);
    if (push_alias(L, index))
        return true;
    if (lua_isnil(L, known)) {
        push_paths(L);
        lua_replace(L, known);
    }
    lua_pushvalue(L, index);
    int type = lua_rawget(L, known);
    if (type == LUA_TSTRING)
        return true;
    lua_pop(L, 1);
    if (type != LUA_TNIL || !lua_iscfunction(L, index))
        return false;
    list_c_function(L, known, index);
    lua_pushvalue(L, known);
    return look_up(L, index);
}
