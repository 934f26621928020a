/* Barriers, locks, semaphores, condition variables and channels, for the members of a monitor. */
#ifndef PL_TEAM_SYNC_H
#define PL_TEAM_SYNC_H

#include <stddef.h>
#include <stdint.h>

#include "team/monitor.h"

typedef enum { PL_LOCK, PL_SEMAPHORE, PL_CONDITION, PL_CHANNEL, PL_SYNC_KINDS } pl_sync_kind;

/* From malloc. */
typedef struct pl_message {
    struct pl_message *next;
    size_t size;
    char bytes[];
} pl_message;

/* Start it zeroed, but for its kind, a semaphore's count and a channel's capacity. */
typedef struct {
    pl_sync_kind kind;
    const pl_member *holder;
    int64_t count, capacity;
    pl_message *first, *last;
    bool closed;
} pl_sync;

typedef enum {
    PL_DONE,
    PL_GAVE_UP, /* see pl_await */
    PL_REFUSED, /* the lock is not, or already, the member's; the channel is closed */
} pl_sync_outcome;

/* Each needs the monitor's mutex. `other` is a condition's lock, or the address of a pointer to a
 * message, which is NULL while the channel has it. */
typedef pl_sync_outcome pl_sync_operation(pl_member *member, pl_sync *sync, void *other);

pl_sync_operation pl_await_barrier, pl_acquire_lock, pl_release_lock, pl_acquire_permit,
    pl_release_permit, pl_await_signal, pl_signal, pl_broadcast, pl_send, pl_receive,
    pl_close_channel;

/* A central barrier that spins briefly, without the mutex. Where it returns false, the member goes
 * on to pl_await_barrier, with `round` as its `other`. */
bool pl_arrive_at_barrier(pl_member *member, unsigned *round);

/* Frees a lock that a member of the group still holds. */
void pl_forfeit_lock(pl_group *group, pl_sync *lock);

void pl_drop_messages(pl_sync *channel);

#endif
