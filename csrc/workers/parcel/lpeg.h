/* LPeg's patterns are the userdata that modules hold most often, and loading a grammar twice does
 * not give the same bytes. So a job copies them. A pattern is a pointer to its code, which is
 * compiled on first use, and a tree without addresses; its user value has the tree's constants. */
#ifndef PL_BIND_PARCEL_LPEG_H
#define PL_BIND_PARCEL_LPEG_H

#include "lua/args.h"

bool pl_is_lpeg_pattern(lua_State *L, int index);

/* Whether the value is one of a pattern's metamethods, which have no path. */
bool pl_is_lpeg_operator(lua_State *L, int index);

/* Pushes the table of constants, or nil. */
void pl_push_lpeg_constants(lua_State *L, int index);

/* From the bytes of a pattern of another state in this process. It has no constants yet. */
void pl_push_lpeg_pattern(pl_args args, const char *bytes, size_t size);

void pl_push_lpeg_operator(pl_args args, lua_CFunction function);

#endif
