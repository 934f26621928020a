/* The library of a worker. It has globals and libraries of its own, for the modules that it loads
 * itself, such as parlab's. Copied code gets mirrors of the caller's (see mirror.h). */
#ifndef PL_BIND_PARALLEL_ENVIRONMENT_H
#define PL_BIND_PARALLEL_ENVIRONMENT_H

#include "workers/parcel/paths.h"

/* Gives a worker's empty state as much of the standard library as its caller has. */
void pl_open_library(lua_State *L);

/* The _ENV for a copied function: a mirror in a worker, and the globals elsewhere. */
void pl_push_environment(lua_State *L);

/* Whether the table is either. */
bool pl_is_globals(lua_State *L, int index);

/* Pushes what copied code finds at the path. */
void pl_push_named(pl_args args, pl_path path);

#endif
