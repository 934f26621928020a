/* Listing what goes by its name and not as a copy: modules, and the classes and C functions in
 * them. Each has a path, which names.h follows. */
#ifndef PL_WORKERS_PATHS_H
#define PL_WORKERS_PATHS_H

#include "workers/state.h"

/* Pushes the path of a value, if it has one. `known` is a stack slot that holds nil at first, and
 * keeps what was found out for the next call. */
bool pl_push_module_path(lua_State *L, int index, int known);

/* The same without a search, so it neither allocates nor raises. */
bool pl_push_known_path(lua_State *L, int index);

/* Pops a path, and gives it to a value that stands for what lies there. */
void pl_add_alias(lua_State *L, int index);

/* While one of parlab's modules is being loaded: gives a path to a metatable that it has made, so
 * that a copy of such an object has the receiver's own. `index` is positive. */
void pl_name_class(lua_State *L, int index, const char *name);

/* Pushes the metatable that has such a path, or nil. */
void pl_push_class(lua_State *L, pl_path path);

/* Whether the table is `pl` or a part of it, such as `pl.laws`. */
bool pl_is_part_of_parlab(lua_State *L, int index);

#endif
