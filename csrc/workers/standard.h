/* What every worker has its own of: Lua's standard library, and parlab. */
#ifndef PL_WORKERS_STANDARD_H
#define PL_WORKERS_STANDARD_H

#include <lauxlib.h>
#include <stdbool.h>

/* The standard library as Lua makes it. It ends with NULL. The base library is last, since it lists
 * the others. */
extern const luaL_Reg pl_standard_libraries[];

bool pl_is_standard_library(const char *name);

/* "stdin", "stdout" or "stderr" if the value is that file; else NULL. */
const char *pl_name_of_stream(lua_State *L, int index);

/* Whether the module is Lua's or parlab's. Each worker has its own of those. */
bool pl_is_built_in(const char *module);

typedef struct {
    lua_CFunction function;
    const char *library; /* NULL for an iterator that the library makes, such as gmatch's */
    char key[24];
} pl_standard_function;

/* NULL unless a fresh state has that function. */
const pl_standard_function *pl_find_standard_function(lua_CFunction function);

#endif
