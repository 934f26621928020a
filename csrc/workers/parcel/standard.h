/* The standard library as Lua makes it, whatever a state has done to its own since. */
#ifndef PL_BIND_PARCEL_STANDARD_H
#define PL_BIND_PARCEL_STANDARD_H

#include <stdbool.h>

#include <lauxlib.h>

/* It ends with NULL. The base library is last, since it lists the others. */
extern const luaL_Reg pl_standard_libraries[];

bool pl_is_standard_library(const char *name);

typedef struct {
    lua_CFunction function;
    const char *library; /* NULL for an iterator that the library makes, such as gmatch's */
    char key[24];
} pl_standard_function;

/* NULL if it is none. */
const pl_standard_function *pl_find_standard_function(lua_CFunction function);

/* "stdin", "stdout" or "stderr" if the value is that file; else NULL. */
const char *pl_name_of_stream(lua_State *L, int index);

#endif
