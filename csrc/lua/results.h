/* Building the tables that go back to Lua. The setters work on the table at the top. */
#ifndef PL_LUA_RESULTS_H
#define PL_LUA_RESULTS_H

#include <stdbool.h>
#include <stddef.h>

#include <lua.h>

#include "base/array.h"
#include "base/status.h"

/* A userdata whose metatable has this field is only a cache, and goes to a worker as nil. */
#define PL_CACHE_FIELD "__parlab_cache"
void pl_register_cache(lua_State *L, const char *name); /* such a metatable */

/* NaN means "not known" below the bindings, so it leaves the field nil. */
void pl_set_number(lua_State *L, const char *key, double value);
void pl_set_integer(lua_State *L, const char *key, lua_Integer value);
void pl_set_string(lua_State *L, const char *key, const char *value); /* NULL leaves it nil */
void pl_set_flag(lua_State *L, const char *key, bool value);
void pl_set_numbers(lua_State *L, const char *key, const double *values, size_t count);
void pl_set_words(lua_State *L, const char *key, const char *const *words); /* up to a NULL */

static inline void pl_set_item(lua_State *L, lua_Integer position, lua_Integer value) {
    lua_pushinteger(L, value);
    lua_rawseti(L, -2, position);
}

/* Pops a value into the metatable of the value below it, which gets one if need be. */
void pl_set_metafield(lua_State *L, const char *field);

/* These give the userdata at the top the metatable of this name, whose __close is `close`. With the
 * second that is its __gc too, and so may run twice. */
void pl_set_closer(lua_State *L, const char *name, lua_CFunction close);
void pl_set_finalizer(lua_State *L, const char *name, lua_CFunction close);

/* At a positive index. It neither allocates nor raises. */
void pl_empty_table(lua_State *L, int index);

/* Pushes a whole number as a Lua integer, so that it prints without ".0"; others as floats. */
void pl_push_count(lua_State *L, double value);
void pl_set_count(lua_State *L, const char *key, double value);

/* Pushes a float or an integer, as the element type asks. */
void pl_push_scalar(lua_State *L, parlab_dtype dtype, pl_scalar value);

/* Pushes nil and the message, for a failure of the outside world. Returns 2. */
int pl_push_failure(lua_State *L, const pl_error *error);
int pl_push_success(lua_State *L, pl_status status, const pl_error *error); /* true, or else that */

/* `mode` is "k", "v" or "". */
void pl_push_weak_table(lua_State *L, const char *mode);

/* Pushes such a table from the registry, which gets it on first use. Returns its stack index. */
int pl_push_registered(lua_State *L, const void *key, const char *mode);

#endif
