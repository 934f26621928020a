/* The bytes a second that a running process brings in from memory, without hardware counters.
 *
 * Linux can clear the "referenced" bits of a process's pages, and count those that are set again.
 * That count grows in a straight line for a program that streams, and flattens for one that keeps
 * coming back to the same data. Its slope where it outgrows the caches is the traffic (after
 * Denning's working set, whose slope is the miss rate). A sample takes up to a tenth of a second,
 * and slows the process, so it is no part of a timed run. */
#ifndef PL_MEASURE_TRAFFIC_H
#define PL_MEASURE_TRAFFIC_H

#include <sys/types.h>

typedef struct {
    double cache;          /* bytes that the caches are taken to hold */
    double pause;          /* seconds between samples */
    double bytes, seconds; /* on a processor, that the samples so far stand for */
} pl_traffic_log;

void pl_sample_traffic(pl_traffic_log *log, pid_t process);

#endif
