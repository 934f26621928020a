#include "recorder/children.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "recorder/hooks.h"
#include "recorder/log.h"
#include "recorder/tool.h"

PL_DECLARE_NEXT(wait4)

/* A process that computes for longer between two children has work of its own. */
static const int64_t MOST_IDLE_NANOSECONDS = 2000000;

/* As of the start or the last child. Only the main thread writes these; a fork's copy is void. */
static pid_t watched;
static int64_t last_cpu, last_waits, harmless;

static void mark(void) {
    last_cpu = pl_nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID);
    last_waits = pl_thread_waits("thread-self");
}

void pl_watch_children(void) {
    watched = getpid();
    mark();
}

int64_t pl_harmless_waits(void) {
    return watched == getpid() ? harmless : 0;
}

static void before_blocking(void) {
    int former_errno = errno;
    siginfo_t ended = {0};
    bool all_run = waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;
    errno = former_errno;
    int64_t cpu = last_cpu, waits = last_waits;
    mark();
    if (all_run && last_cpu - cpu < MOST_IDLE_NANOSECONDS)
        harmless += last_waits - waits;
}

PL_HOOK pid_t wait4(pid_t pid, int *stat_loc, int options, struct rusage *usage) {
    bool is_watched = !pl_is_tool() && watched == gettid();
    if (is_watched && (options & WNOHANG) == 0)
        before_blocking();
    struct rusage own;
    usage = usage != NULL ? usage : &own;
    pid_t child = NEXT(wait4)(pid, stat_loc, options, usage);
    if (child > 0 && pl_is_tool())
        pl_log_reaping(child, usage);
    else if (child > 0 && is_watched)
        mark();
    return child;
}

PL_HOOK pid_t wait3(int *stat_loc, int options, struct rusage *usage) {
    return wait4(-1, stat_loc, options, usage);
}

PL_HOOK pid_t waitpid(pid_t pid, int *stat_loc, int options) {
    return wait4(pid, stat_loc, options, NULL);
}

PL_HOOK pid_t wait(int *stat_loc) {
    return wait4(-1, stat_loc, 0, NULL);
}
