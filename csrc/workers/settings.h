/* What a worker takes over from its caller at the start of each call: the search paths, the default
 * files of `io`, and the metamethods of strings. They are the first values of the job. */
#ifndef PL_BIND_PARALLEL_SETTINGS_H
#define PL_BIND_PARALLEL_SETTINGS_H

#include "workers/parcel/parcel.h"

enum { PL_SETTINGS = 5 };

void pl_pack_settings(pl_packer *job);

/* Once for each worker's state, when it has its library. */
void pl_keep_default_settings(lua_State *L);

/* The modules that the job has to load again need the paths, and the others may need those. */
void pl_apply_search_paths(pl_unpacker *job);
void pl_apply_other_settings(pl_unpacker *job);

#endif
