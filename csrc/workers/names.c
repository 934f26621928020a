#include "workers/names.h"

#include <lualib.h>
#include <pthread.h>
#include <string.h>

#include "lua/results.h"
#include "workers/foreign.h"

/* Its address is the registry's key for the paths by value. [1] is the checksum of the modules that
 * they were found in. */
static char paths_key;

/* Likewise, of the classes of parlab's objects: each leads to its path, and back. */
static char classes_key;

static char aliases_key, environment_key; /* theirs are keys in a worker's registry */

const luaL_Reg pl_standard_libraries[] = {
    {LUA_LOADLIBNAME, luaopen_package},
    {LUA_COLIBNAME, luaopen_coroutine},
    {LUA_TABLIBNAME, luaopen_table},
    {LUA_IOLIBNAME, luaopen_io},
    {LUA_OSLIBNAME, luaopen_os},
    {LUA_STRLIBNAME, luaopen_string},
    {LUA_MATHLIBNAME, luaopen_math},
    {LUA_UTF8LIBNAME, luaopen_utf8},
    {LUA_DBLIBNAME, luaopen_debug},
    {LUA_GNAME, luaopen_base},
    {NULL, NULL},
};

typedef struct {
    lua_CFunction function;
    const char *library; /* NULL for an iterator that the library makes, such as gmatch's */
    char key[24];
} standard_function;

enum { MOST_FUNCTIONS = 256 };

static standard_function standard_functions[MOST_FUNCTIONS];
static int standard_count;

bool pl_is_standard_library(const char *name) {
    for (const luaL_Reg *library = pl_standard_libraries; library->name != NULL; library++)
        if (library->name[0] == name[0] && strcmp(library->name, name) == 0)
            return true;
    return false;
}

static void add_standard_function(lua_CFunction function, const char *library, const char *key) {
    if (function == NULL || standard_count == MOST_FUNCTIONS)
        return;
    standard_functions[standard_count] = (standard_function){function, library, ""};
    (void)snprintf(standard_functions[standard_count].key,
                   sizeof standard_functions[standard_count].key, "%s", key);
    standard_count++;
}

static int list_standard_functions(lua_State *L) {
    for (const luaL_Reg *library = pl_standard_libraries; library->name != NULL; library++) {
        luaL_requiref(L, library->name, library->func, true);
        for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1))
            add_standard_function(lua_tocfunction(L, -1), library->name, lua_tostring(L, -2));
        lua_settop(L, 0);
    }
    if (luaL_dostring(L, "return string.gmatch('', ''), coroutine.wrap(print), io.stdin:lines()"))
        return 0;
    for (int i = 1; i <= lua_gettop(L); i++)
        add_standard_function(lua_tocfunction(L, i), NULL, "");
    return 0;
}

static void open_fresh_state(void) {
    lua_State *L = luaL_newstate();
    if (L == NULL)
        return;
    lua_pushcfunction(L, list_standard_functions);
    lua_pcall(L, 0, 0, 0);
    lua_close(L);
}

static const standard_function *find_standard_function(lua_CFunction function) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_fresh_state);
    for (int i = 0; i < standard_count; i++)
        if (standard_functions[i].function == function)
            return &standard_functions[i];
    return NULL;
}

const char *pl_name_of_stream(lua_State *L, int index) {
    const luaL_Stream *stream = luaL_testudata(L, index, LUA_FILEHANDLE);
    if (stream == NULL || stream->closef == NULL)
        return NULL;
    if (stream->f == stdin)
        return "stdin";
    if (stream->f == stdout)
        return "stdout";
    return stream->f == stderr ? "stderr" : NULL;
}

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

bool pl_is_built_in(const char *module) {
    size_t length = strlen("parlab");
    if (module[0] == 'p' && strncmp(module, "parlab", length) == 0)
        return module[length] == '\0' || module[length] == '.';
    return pl_is_standard_library(module);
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

static void push_weak_table(lua_State *L) {
    lua_newtable(L);
    lua_pushliteral(L, "k");
    pl_set_metafield(L, "__mode");
}

static void push_registered(lua_State *L, const void *key) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, key) == LUA_TNIL) {
        lua_pop(L, 1);
        push_weak_table(L);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, key);
    }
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
        push_registered(L, &classes_key);
        lua_pushfstring(L, "%s%c%c%s%c", module, 0, 0, name, 0);
        lua_pushvalue(L, index);
        lua_pushvalue(L, -2);
        lua_rawset(L, -4);
        lua_pushvalue(L, index);
        lua_rawset(L, -3);
    }
    lua_settop(L, top);
}

static void list_library(lua_State *L, int loaded, int paths) {
    static const char loaded_path[] = LUA_LOADLIBNAME "\0loaded";
    int top = lua_gettop(L);
    lua_pushvalue(L, loaded);
    lua_pushlstring(L, loaded_path, sizeof loaded_path);
    list(L, paths);
    push_registered(L, &classes_key);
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
        push_weak_table(L);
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
                      !find_standard_function(lua_tocfunction(L, -1));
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
static const standard_function *find_standard(lua_State *L, int index) {
    static const standard_function print = {NULL, LUA_GNAME, "print"};
    const standard_function *standard = find_standard_function(lua_tocfunction(L, index));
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
    const standard_function *standard = find_standard(L, index);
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
    push_registered(L, &aliases_key);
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

static void require_module(pl_args args, const char *name) {
    lua_State *L = args.L;
    pl_state *worker = pl_state_of(L);
    lua_getglobal(L, "require");
    lua_pushstring(L, name);
    if (worker != NULL)
        worker->loading++;
    int status = lua_pcall(L, 1, 1, 0);
    if (worker != NULL)
        worker->loading--;
    if (status != LUA_OK)
        pl_raise(args, "cannot require the captured module '%s' again: %s", name,
                 luaL_tolstring(L, -1, NULL));
}

void pl_follow_path(pl_args args, pl_path path) {
    lua_State *L = args.L;
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (lua_getfield(L, -1, path.keys) == LUA_TNIL) {
        require_module(args, path.keys);
        lua_remove(L, -2);
    }
    lua_remove(L, -2);
    size_t first_key = strlen(path.keys) + 1;
    if (first_key == path.size || path.keys[first_key] != '\0' || !pl_is_built_in(path.keys)) {
        pl_follow_keys(args, path);
        return;
    }
    push_registered(L, &classes_key);
    lua_pushlstring(L, path.keys, path.size);
    lua_rawget(L, -2);
    lua_replace(L, -3);
    lua_pop(L, 1);
}

void pl_follow_keys(pl_args args, pl_path path) {
    lua_State *L = args.L;
    const char *end = path.keys + path.size;
    for (const char *key = path.keys + strlen(path.keys) + 1; key < end; key += strlen(key) + 1) {
        if (!lua_istable(L, -1) || lua_getfield(L, -1, key) == LUA_TNIL)
            pl_raise(args, "'%s' goes to a worker by its name, but a fresh '%s' lacks it", key,
                     path.keys);
        lua_remove(L, -2);
    }
}

void pl_push_named(pl_args args, pl_path path) {
    const pl_state *worker = pl_state_of(args.L);
    if (worker != NULL)
        worker->library->push_named(args, path);
    else
        pl_follow_path(args, path);
}

void pl_set_environment(lua_State *L) {
    lua_rawsetp(L, LUA_REGISTRYINDEX, &environment_key);
}

void pl_push_environment(lua_State *L) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &environment_key) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_pushglobaltable(L);
    }
}

bool pl_is_globals(lua_State *L, int index) {
    index = lua_absindex(L, index);
    lua_pushglobaltable(L);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &environment_key);
    bool is_globals = lua_rawequal(L, index, -1) || lua_rawequal(L, index, -2);
    lua_pop(L, 2);
    return is_globals;
}
