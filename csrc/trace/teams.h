/* Where an OpenMP team's work begins and ends.
 *
 * With a processor each, its threads would spin at their barriers. Here they must sleep, and the
 * system calls and cold caches of that are the tracer's doing, so they are not charged. A barrier
 * costs only its wake-ups. */
#ifndef PL_TRACE_TEAMS_H
#define PL_TRACE_TEAMS_H

#include <stdbool.h>

#include "trace/events.h"

/* Charges the work so far. The barrier lasts until pl_pass_barrier. */
void pl_reach_barrier(void);
void pl_pass_barrier(void);

/* Before a charge: lets off the cost of a sleep or a wake-up, if the thread is at a barrier. */
void pl_excuse_barrier(void);

/* Whether the thread is at a barrier that has cost it nothing, so that a sample would mislead. */
bool pl_is_excused(void);

/* The timer misses most short regions. Until it hits, the time goes to the region's last sample,
 * and after the region to the last sample before it. */
void pl_remember_sample(void);
void pl_pass_into_region(const void *body);
void pl_pass_out_of_region(const pl_stack *sample, unsigned flags);

#endif
