#include "workers/parcel/standard.h"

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

static pl_standard_function functions[MOST_FUNCTIONS];
static int count;

bool pl_is_standard_library(const char *name) {
    for (const luaL_Reg *library = pl_standard_libraries; library->name != NULL; library++)
        if (library->name[0] == name[0] && strcmp(library->name, name) == 0)
            return true;
    return false;
}

static void add(lua_CFunction function, const char *library, const char *key) {
    if (function == NULL || count == MOST_FUNCTIONS)
        return;
    functions[count] = (pl_standard_function){function, library, ""};
    (void)snprintf(functions[count].key, sizeof functions[count].key, "%s", key);
    count++;
}

static int list_functions(lua_State *L) {
    for (const luaL_Reg *library = pl_standard_libraries; library->name != NULL; library++) {
        luaL_requiref(L, library->name, library->func, true);
        for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1))
            add(lua_tocfunction(L, -1), library->name, lua_tostring(L, -2));
        lua_settop(L, 0);
    }
    if (luaL_dostring(L, "return string.gmatch('', ''), coroutine.wrap(print), io.stdin:lines()"))
        return 0;
    for (int i = 1; i <= lua_gettop(L); i++)
        add(lua_tocfunction(L, i), NULL, "");
    return 0;
}

static void open_fresh_state(void) {
    lua_State *L = luaL_newstate();
    if (L == NULL)
        return;
    lua_pushcfunction(L, list_functions);
    lua_pcall(L, 0, 0, 0);
    lua_close(L);
}

const pl_standard_function *pl_find_standard_function(lua_CFunction function) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_fresh_state);
    for (int i = 0; i < count; i++)
        if (functions[i].function == function)
            return &functions[i];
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
