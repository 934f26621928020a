/* The library of a worker. It has globals and libraries of its own, for the modules that it loads
 * itself, such as parlab's. Copied code gets mirrors of the caller's (see mirror.h). */
#ifndef PL_WORKERS_LIBRARY_H
#define PL_WORKERS_LIBRARY_H

#include "workers/pack.h"

/* Gives a worker's empty state as much of the standard library as its caller has. */
void pl_open_library(lua_State *L);

/* What a worker takes over from its caller at the start of each call: the search paths, the default
 * files of `io`, and the metamethods of strings. They are the first values of the job. */
enum { PL_SETTINGS = 5 };

void pl_pack_settings(pl_packer *job);

/* Before anything else of the job is unpacked. */
void pl_apply_settings(pl_unpacker *job);

/* Raises if the worker has left `io` with other default files. */
void pl_refuse_changed_settings(lua_State *L);

#endif
