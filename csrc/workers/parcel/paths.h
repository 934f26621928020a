/* Modules, and the classes and C functions in them, by name. */
#ifndef PL_BIND_PARCEL_PATHS_H
#define PL_BIND_PARCEL_PATHS_H

#include "lua/args.h"

/* The name of a module and the keys below it, each ended by a NUL. */
typedef struct {
    const char *keys;
    size_t size;
} pl_path;

/* Whether the module is Lua's or parlab's. Each worker has its own of those. */
bool pl_is_built_in(const char *module);

/* Pushes the path of a value, if it has one. `known` is a stack slot that holds nil at first, and
 * keeps what was found out for the next call. */
bool pl_push_module_path(lua_State *L, int index, int known);

/* The same without a search, so it neither allocates nor raises. */
bool pl_push_known_path(lua_State *L, int index);

/* Pops a path, and gives it to a value that stands for what lies there. */
void pl_add_alias(lua_State *L, int index);

/* Whether the table is `pl` or a part of it, such as `pl.laws`. */
bool pl_is_part_of_parlab(lua_State *L, int index);

/* Pushes this state's own value, and requires its module if need be. */
void pl_follow_path(pl_args args, pl_path path);

/* Replaces the module at the top by what lies at the rest of the path. */
void pl_follow_keys(pl_args args, pl_path path);

#endif
