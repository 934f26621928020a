#include "stats/projection.h"

#include <math.h>
#include <stddef.h>

const char *const pl_suspect_names[PL_SUSPECT_COUNT] = {NULL, "false_sharing", "bandwidth",
                                                        "inflation"};

/* The memory of a machine with p cores is not known. Machines on sale give from half to twice
 * this, in bytes a second: a floor for two channels, and beyond it a share for each core. */
static const double LEAST_BANDWIDTH = 40e9, BANDWIDTH_OF_A_CORE = 3e9, BANDWIDTH_SPREAD = 2;

/* A line that is written is also read, so more moves than is touched. */
static const double MOVED_FOR_EACH_TOUCHED = 1.3;

/* From this traffic on, two threads can slow each other down. */
static const double HEAVY_TRAFFIC = 2e9;

/* Clocks fall when all cores are busy, and memory is further away on a large machine. */
static const double UNSEEN_SLOWDOWN = 1.25, UNMEASURED_INFLATION = 2;

bool pl_is_inflated(double inflation) {
    return inflation > 1.15;
}

/* The streaming load does all to a thread that its fellows do, except write to its lines. */
static pl_suspect explain_inflation(const pl_contention *seen) {
    if (!pl_is_inflated(seen->inflation))
        return PL_NO_SUSPECT;
    bool has_heavy_traffic = seen->traffic > HEAVY_TRAFFIC;
    double explained = fmax(1, seen->slowdown);
    if (has_heavy_traffic) /* at worst, p threads get what one did */
        explained = fmax(explained, seen->p);
    if (pl_is_inflated(seen->inflation / explained))
        return PL_SHARED_LINES;
    return has_heavy_traffic ? PL_MEMORY_BUS : PL_SHARED_HARDWARE;
}

/* The parallel work moves its bytes at the memory's pace, and the trace's losses stay. */
static double time_at_bandwidth(const pl_traced *trace, double traffic, double factor) {
    double bandwidth = factor * fmax(LEAST_BANDWIDTH, BANDWIDTH_OF_A_CORE * trace->p);
    double bytes = MOVED_FOR_EACH_TOUCHED * fmax(0, traffic) * trace->work;
    return bytes / bandwidth + fmax(0, trace->time - trace->work / trace->p);
}

pl_projection pl_project(const pl_traced *trace, const pl_contention *seen) {
    pl_suspect suspect = explain_inflation(seen);
    double inflation = fmax(1, seen->inflation);
    double unknown = isnan(seen->inflation) ? UNMEASURED_INFLATION : UNSEEN_SLOWDOWN;
    pl_projection found = {trace->time * inflation, trace->low, trace->high * inflation * unknown,
                           suspect, false};
    /* The seconds that the real run lost to it. Threads take turns at a line or at the memory, so
     * more processors need not shorten those, and a line gets slower with each that wants it. */
    double lost = seen->time * (1 - 1 / inflation);
    if (suspect == PL_SHARED_LINES) {
        found.low = trace->low * inflation;
        found.high += 2 * lost;
        found.time = sqrt(found.time * found.high);
    } else if (suspect == PL_MEMORY_BUS) {
        found.high = fmax(found.high, seen->time);
    }
    double by_memory = time_at_bandwidth(trace, seen->traffic, 1);
    if (by_memory > found.time) {
        found.time = by_memory;
        found.suspect = PL_MEMORY_BUS;
    }
    found.low = fmax(found.low, fmin(time_at_bandwidth(trace, seen->traffic, BANDWIDTH_SPREAD),
                                     found.time * trace->low / trace->time));
    found.high = fmax(found.high, time_at_bandwidth(trace, seen->traffic, 1 / BANDWIDTH_SPREAD));
    double cost = found.time - trace->time, ideal = trace->work / trace->p;
    if (cost < 0.15 * ideal)
        found.suspect = PL_NO_SUSPECT;
    found.is_largest_loss = found.suspect != PL_NO_SUSPECT && cost > trace->time - ideal;
    return found;
}
