#include "measure/traffic.h"

#include <fcntl.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/procfs.h"

/* The waits between readings double from the first to the last. */
static const double FIRST_WAIT = 5e-4;
enum { READINGS = 7 };

typedef struct {
    double cpu, bytes;
} reading;

static bool clear_references(pid_t process) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/clear_refs", (int)process);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_cleared = write(file, "1", 1) == 1;
    close(file);
    return is_cleared;
}

/* Counting walks the page tables while the process runs on, so it is dated to its middle. */
static bool take_reading(pid_t process, clockid_t clock, reading *taken) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/smaps_rollup", (int)process);
    struct timespec before, after;
    if (clock_gettime(clock, &before) != 0)
        return false;
    taken->bytes = 1024 * pl_procfs_number(path, "Referenced:");
    if (clock_gettime(clock, &after) != 0 || isnan(taken->bytes))
        return false;
    taken->cpu = (double)(before.tv_sec + after.tv_sec) / 2 +
                 1e-9 * (double)(before.tv_nsec + after.tv_nsec) / 2;
    return true;
}

static double slope(reading from, reading to) {
    return fmax(0, to.bytes - from.bytes) / (to.cpu - from.cpu);
}

void pl_sample_traffic(pl_traffic_log *log, pid_t process) {
    clockid_t clock;
    reading readings[READINGS + 1];
    if (clock_getcpuclockid(process, &clock) != 0 || !clear_references(process) ||
        !take_reading(process, clock, &readings[0]))
        return;
    int last = 0;
    for (int i = 0; i < READINGS && (last == 0 || readings[last].bytes < log->cache); i++) {
        nanosleep(&(struct timespec){0, (long)(1e9 * ldexp(FIRST_WAIT, i))}, NULL);
        if (!take_reading(process, clock, &readings[last + 1]))
            return;
        /* A process that has hardly run meanwhile gives no slope. */
        last += readings[last + 1].cpu - readings[last].cpu > FIRST_WAIT / 2;
    }
    if (last == 0)
        return;
    /* A curve that bends comes from scattered accesses, which use little of each page. */
    double rate = slope(readings[last - 1], readings[last]);
    double straightness = fmin(1, rate / fmax(1, slope(readings[0], readings[last])));
    log->sum += rate * straightness;
    log->samples++;
}
