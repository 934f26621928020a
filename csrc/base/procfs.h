/* Numbers that Linux publishes in small text files under /proc and /sys. */
#ifndef PL_BASE_PROCFS_H
#define PL_BASE_PROCFS_H

#include <dirent.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Reads the start of a file as a string. */
bool pl_procfs_text(const char *path, char *text, size_t capacity);

/* The whole number after `key` at the start of a line; "" for the number that starts the file.
 * NaN where the file, the key or the number is absent. */
double pl_procfs_number(const char *path, const char *key);

/* The folder that lists a process's threads, or NULL. */
DIR *pl_procfs_threads(pid_t process);

/* The next process in /proc, or thread in such a folder; 0 at the end. */
pid_t pl_procfs_next_id(DIR *folder);

#endif
