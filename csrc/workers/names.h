/* Finding a state's own value for what came by its name: by a path (see paths.h), or the globals.
 */
#ifndef PL_WORKERS_NAMES_H
#define PL_WORKERS_NAMES_H

#include "workers/state.h"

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
