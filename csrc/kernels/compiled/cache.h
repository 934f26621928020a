/* The libraries of compiled kernels: those that this process has loaded, and those on disk.
 *
 * A file is named by its key, appears by a rename, and ends in a hash of its other bytes. So
 * processes may fill the cache at once, and a damaged file is only a miss. Code is loaded from a
 * folder only if that is the user's own, and nobody else can enter it. */
#ifndef PL_KERNELS_COMPILED_CACHE_H
#define PL_KERNELS_COMPILED_CACHE_H

#include <limits.h>

#include "kernels/compiled/compiled.h"

/* From a hash of all else that a library depends on, and this machine's processor. */
uint64_t pl_library_key(uint64_t hash);

/* A loaded kernel lasts as long as the process. NULL if the cache has none of this key. */
const pl_kernel *pl_find_library(uint64_t key);

/* Makes an empty private folder to build in: within the cache, or without one in TMPDIR. */
pl_status pl_make_build_folder(char path[PATH_MAX], pl_error *error);
void pl_remove_build_folder(const char *path);

/* Loads a library that was just built, and keeps a copy in the cache if it can. */
pl_status pl_add_library(uint64_t key, const char *built, const pl_kernel **kernel,
                         pl_error *error);

#endif
