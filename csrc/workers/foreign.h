/* Values that belong to C code, and what a copy can have in their place. */
#ifndef PL_WORKERS_FOREIGN_H
#define PL_WORKERS_FOREIGN_H

#include "lua/args.h"

/* Whether the value is a userdata with PL_CACHE_FIELD. */
bool pl_is_cache(lua_State *L, int index);

/* Whether loading its module again may give an equal of the value. */
bool pl_may_have_equal(lua_State *L, int index);

/* Whether the value is a metatable that C code has registered. It is left as that code made it. */
bool pl_is_c_class(lua_State *L, int index);

/* Replaces the message at the top by a value that raises it. */
void pl_make_stand_in(lua_State *L, bool is_function);
bool pl_is_stand_in(lua_State *L, int index);

/* LPeg's patterns are the userdata that modules hold most often, and loading a grammar twice does
 * not give the same bytes. So they are copied. A pattern is a pointer to its code, which is
 * compiled on first use, and a tree without addresses; its user value has the tree's constants. */
bool pl_is_lpeg_pattern(lua_State *L, int index);

/* Whether the value is one of a pattern's metamethods, which have no path. */
bool pl_is_lpeg_operator(lua_State *L, int index);

/* Pushes the table of constants, or nil. */
void pl_push_lpeg_constants(lua_State *L, int index);

/* From the bytes of a pattern of another state in this process. It has no constants yet.
 * LPeg must be loaded. */
void pl_push_lpeg_pattern(lua_State *L, const char *bytes, size_t size);

#endif
