#include "trace/processors.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "trace/turns.h"
#include "trace/wrappers.h"

/* Binding a thread to a processor that does not exist succeeds, and does nothing. */
long pl_serve_affinity(const pl_call *call) {
    long bytes = (pl_the_board->p + 63L) / 64 * 8;
    unsigned char *set = pl_pointer(call->argument[2]);
    if (set == NULL)
        return -EFAULT;
    if (call->number == SYS_sched_setaffinity)
        return 0;
    if ((unsigned)call->argument[1] < bytes)
        return -EINVAL;
    memset(set, 0, (size_t)bytes);
    for (int i = 0; i < pl_the_board->p; i++)
        set[i / 8] |= 1U << i % 8;
    return bytes;
}

PL_WRAPPER(sysconf) {
    if (pl_the_board != NULL && ((int)a == _SC_NPROCESSORS_ONLN || (int)a == _SC_NPROCESSORS_CONF))
        return pl_the_board->p;
    return hidden(PL_ARGUMENTS);
}

PL_WRAPPER(get_nprocs) {
    return pl_the_board != NULL ? pl_the_board->p : hidden(PL_ARGUMENTS);
}

PL_WRAPPER(get_nprocs_conf) {
    return pl_the_board != NULL ? pl_the_board->p : hidden(PL_ARGUMENTS);
}

/* The time of day stays real, or files would seem to come from the future. */
PL_WRAPPER(clock_gettime) {
    clockid_t clock = (clockid_t)a;
    bool is_monotonic =
        clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW || clock == CLOCK_MONOTONIC_COARSE;
    if (!is_monotonic || !pl_enter())
        return hidden(PL_ARGUMENTS);
    pl_spend(25); /* what the call takes natively, so that a loop round it sees time pass */
    int64_t now = pl_the_board->origin + pl_self.slot->clock;
    pl_leave();
    *(struct timespec *)pl_pointer(b) = (struct timespec){now / PL_SECOND, now % PL_SECOND};
    return 0;
}
