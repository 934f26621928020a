#include "workers/standard.h"

#include <lualib.h>
#include <pthread.h>
#include <string.h>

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

enum { MOST_FUNCTIONS = 256 };

static pl_standard_function standard_functions[MOST_FUNCTIONS];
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
    standard_functions[standard_count] = (pl_standard_function){function, library, ""};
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

const pl_standard_function *pl_find_standard_function(lua_CFunction function) {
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

bool pl_is_built_in(const char *module) {
    size_t length = strlen("parlab");
    if (module[0] == 'p' && strncmp(module, "parlab", length) == 0)
        return module[length] == '\0' || module[length] == '.';
    return pl_is_standard_library(module);
}
