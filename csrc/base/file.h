/* Writing a file so that a crash or a full disk leaves the old one whole. */
#ifndef PL_BASE_FILE_H
#define PL_BASE_FILE_H

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "base/status.h"

/* Writes beside `path`, syncs, then renames. The file keeps its permissions, a symbolic link stays
 * a link, and a device or a pipe is simply written to. */
pl_status pl_replace_file(const char *path, const char *bytes, size_t length, pl_error *error);

/* Fails where pl_replace_file would now, but leaves `path` as it is. */
pl_status pl_check_replaceable(const char *path, pl_error *error);

/* Where this file of parlab's lies in the user's cache. False if the user has none. */
bool pl_cache_path(const char *name, char path[PATH_MAX]);

/* Makes the missing folders that lead to an absolute path, for the user alone, as far as it can. */
void pl_make_parents(char *path);

/* The same for every path and link that leads to one file. */
typedef struct {
    dev_t device;
    ino_t inode;             /* its folder's, if the file does not exist yet */
    char name[NAME_MAX + 1]; /* in that folder; empty if the file exists */
} pl_file_identity;

/* False for what holds no data to lose: a folder, a device, a pipe, or a path to nowhere. */
bool pl_identify_path(const char *path, pl_file_identity *identity);
bool pl_identify_descriptor(int file, pl_file_identity *identity);

/* Between these, this thread's write to a pipe without a reader, or past the limit on the size of
 * files, fails and does not end the process. */
void pl_hold_write_signals(sigset_t *held);
void pl_release_write_signals(const sigset_t *held);

#endif
