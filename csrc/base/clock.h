/* Clocks, in seconds from an arbitrary origin. */
#ifndef PL_BASE_CLOCK_H
#define PL_BASE_CLOCK_H

#include <sys/resource.h>
#include <time.h>

static inline double pl_read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Wall time that never steps back. */
static inline double pl_clock(void) {
    return pl_read_clock(CLOCK_MONOTONIC);
}

/* Processor time used by all the threads of this process. */
static inline double pl_cpu_clock(void) {
    return pl_read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

static inline double pl_cpu_seconds(const struct rusage *usage) {
    return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
           1e-6 * (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec);
}

/* With that of the children that it has waited for. */
static inline double pl_family_cpu_clock(void) {
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    return pl_cpu_clock() + pl_cpu_seconds(&children);
}

#endif
