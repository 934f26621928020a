/* Starting processes, each in a session that cannot be left behind. A session holds on to children
 * that make process groups of their own, and has no terminal for them to wait on. */
#ifndef PL_MEASURE_SPAWN_H
#define PL_MEASURE_SPAWN_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* Looks a name without a slash up in the PATH of `environment`. NULL if it is not there. */
const char *pl_find_program(const char *name, char *const *environment, char path[PATH_MAX]);

/* The open files of a new program. */
typedef struct {
    int streams[3];    /* its standard three; -1 stands for /dev/null */
    bool keeps_others; /* those of ours that are not closed on exec, such as make's job slots */
} pl_files;

/* Starts a program as the leader of a new session, with default signal handling. Returns 0 or an
 * errno value. */
int pl_spawn(const char *program, char *const *arguments, char *const *environment,
             const pl_files *files, pid_t *pid);

void pl_signal_session(pid_t session, int signal);

/* A process that kills a session when the other end of its socket closes. The kernel closes that
 * end however this process dies. */
typedef struct {
    pid_t pid;
    int lifeline;
} pl_watchdog;

/* Returns 0 or an errno value. */
int pl_start_watchdog(pl_watchdog *watchdog);
void pl_guard_session(const pl_watchdog *watchdog, pid_t session);
void pl_dismiss_watchdog(const pl_watchdog *watchdog);

#endif
