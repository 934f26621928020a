#include "measure/traffic.h"

#include <fcntl.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "base/procfs.h"
#include "measure/sampling.h"

/* The waits between readings double from the first to the last. */
static const double FIRST_WAIT = 5e-4;
enum { READINGS = 7 };

typedef struct {
    double cpu, bytes;
} reading;

/* These two return the bytes that count as referenced, or NaN. */

static double clear_references(pid_t process) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/clear_refs", (int)process);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return NAN;
    bool is_cleared = write(file, "1", 1) == 1;
    close(file);
    return is_cleared ? 0 : NAN;
}

static double count_references(pid_t process) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/smaps_rollup", (int)process);
    return 1024 * pl_procfs_number(path, "Referenced:");
}

static double cpu_time(pid_t process) {
    int64_t used = pl_process_cpu(process);
    return used < 0 ? NAN : (double)used / PL_SECOND;
}

/* A walk of the page tables takes time while the process runs on, so it is dated to its middle. */
static bool take_reading(pid_t process, double (*walk)(pid_t), reading *taken) {
    double before = cpu_time(process);
    taken->bytes = walk(process);
    taken->cpu = (before + cpu_time(process)) / 2;
    return !isnan(taken->bytes + taken->cpu);
}

static double slope(reading from, reading to) {
    return fmax(0, to.bytes - from.bytes) / (to.cpu - from.cpu);
}

void pl_sample_traffic(pl_traffic_log *log, pid_t process) {
    reading readings[READINGS + 1];
    if (!take_reading(process, clear_references, &readings[0]))
        return;
    int last = 0;
    for (int i = 0; i < READINGS && (last < 2 || readings[last].bytes < log->cache); i++) {
        nanosleep(&(struct timespec){0, (long)(1e9 * ldexp(FIRST_WAIT, i))}, NULL);
        if (!take_reading(process, count_references, &readings[last + 1]))
            return;
        /* A process that has hardly run meanwhile gives no slope. */
        last += readings[last + 1].cpu - readings[last].cpu > FIRST_WAIT / 2;
    }
    if (last < 2)
        return;
    /* A curve that bends comes from scattered accesses, which use little of each page. */
    double rate = slope(readings[last - 1], readings[last]);
    double straightness = fmin(1, rate / fmax(1, slope(readings[0], readings[last])));
    /* A sample stands for the time until the next, and those of heavy traffic end sooner. */
    double seconds = readings[last].cpu - readings[0].cpu + log->pause;
    log->bytes += rate * straightness * straightness * seconds;
    log->seconds += seconds;
}
