/* What goes by its name and not as a copy: modules, the classes and C functions in them, and the
 * globals. */
#ifndef PL_WORKERS_NAMES_H
#define PL_WORKERS_NAMES_H

#include "workers/state.h"

/* The standard library as Lua makes it. It ends with NULL. The base library is last, since it lists
 * the others. */
extern const luaL_Reg pl_standard_libraries[];

bool pl_is_standard_library(const char *name);

/* "stdin", "stdout" or "stderr" if the value is that file; else NULL. */
const char *pl_name_of_stream(lua_State *L, int index);

/* Whether the module is Lua's or parlab's. Each worker has its own of those. */
bool pl_is_built_in(const char *module);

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

/* Whether the table is `pl` or a part of it, such as `pl.laws`. */
bool pl_is_part_of_parlab(lua_State *L, int index);

/* Pushes this state's own value, and requires its module if need be. */
void pl_follow_path(pl_args args, pl_path path);

/* Replaces the module at the top by what lies at the rest of the path. */
void pl_follow_keys(pl_args args, pl_path path);

/* Pushes what copied code finds at the path. */
void pl_push_named(pl_args args, pl_path path);

/* The _ENV for a copied function: a mirror in a worker, and the globals elsewhere. */
void pl_push_environment(lua_State *L);
void pl_set_environment(lua_State *L); /* pops it */

/* Whether the table is either. */
bool pl_is_globals(lua_State *L, int index);

#endif
