/* A signal from one thread to one other. The waiter spins, since the next region usually follows
 * within microseconds, and then sleeps, so that an idle pool uses no processor. */
#ifndef PL_TEAM_EVENT_H
#define PL_TEAM_EVENT_H

#include <stdatomic.h>
#include <stdbool.h>

/* Start it zeroed. Each post must be awaited before the next. */
typedef struct {
    atomic_uint state;
} pl_event;

/* What was written before the post can be read after the wait. */
void pl_event_post(pl_event *event);

/* Waits for post number `count`, counting from 1. */
void pl_event_await(pl_event *event, unsigned count);

/* Spins for a few microseconds at most, and returns whether the word came to have the value. */
bool pl_spin_until(const atomic_uint *word, unsigned value);

#endif
