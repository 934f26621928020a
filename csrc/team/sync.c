#include "team/sync.h"

#include <stdlib.h>

#include "base/clock.h"
#include "team/event.h"

bool pl_arrive_at_barrier(pl_member *member, unsigned *round) {
    pl_group *group = member->group;
    *round = group->barriers;
    if (++group->at_barrier < group->p) {
        double start = pl_clock();
        bool is_open = pl_spin_until(&group->barriers, *round + 1);
        member->waited += pl_clock() - start;
        return is_open && !group->cancelled;
    }
    atomic_store_explicit(&group->at_barrier, 0, memory_order_relaxed);
    group->barriers++;
    if (group->asleep_at_barrier > 0) {
        pthread_mutex_lock(&group->monitor->mutex);
        pl_wake_all(group->monitor, group);
        pthread_mutex_unlock(&group->monitor->mutex);
    }
    return true;
}

pl_sync_outcome pl_await_barrier(pl_member *member, pl_sync *sync, void *other) {
    (void)sync;
    const unsigned *round = other;
    pl_group *group = member->group;
    bool goes_on = !group->cancelled;
    group->asleep_at_barrier++;
    while (goes_on && group->barriers == *round)
        goes_on = pl_await(member, group, "at a barrier");
    group->asleep_at_barrier--;
    return goes_on ? PL_DONE : PL_GAVE_UP;
}

pl_sync_outcome pl_acquire_lock(pl_member *member, pl_sync *sync, void *other) {
    (void)other;
    if (sync->holder == member)
        return PL_REFUSED;
    while (sync->holder != NULL)
        if (!pl_await(member, sync, "for a lock"))
            return PL_GAVE_UP;
    sync->holder = member;
    return PL_DONE;
}

pl_sync_outcome pl_release_lock(pl_member *member, pl_sync *sync, void *other) {
    (void)other;
    if (sync->holder != member)
        return PL_REFUSED;
    sync->holder = NULL;
    pl_wake_one(member->group->monitor, sync);
    return PL_DONE;
}

void pl_forfeit_lock(pl_group *group, pl_sync *lock) {
    pthread_mutex_lock(&group->monitor->mutex);
    if (lock->holder != NULL && lock->holder->group == group) {
        lock->holder = NULL;
        pl_wake_one(group->monitor, lock);
    }
    pthread_mutex_unlock(&group->monitor->mutex);
}

pl_sync_outcome pl_acquire_permit(pl_member *member, pl_sync *sync, void *other) {
    (void)other;
    while (sync->count == 0)
        if (!pl_await(member, sync, "for a semaphore"))
            return PL_GAVE_UP;
    sync->count--;
    return PL_DONE;
}

pl_sync_outcome pl_release_permit(pl_member *member, pl_sync *sync, void *other) {
    sync->count++;
    return pl_signal(member, sync, other);
}

pl_sync_outcome pl_await_signal(pl_member *member, pl_sync *sync, void *other) {
    if (pl_release_lock(member, other, NULL) != PL_DONE)
        return PL_REFUSED;
    return pl_await(member, sync, "on a condition") ? pl_acquire_lock(member, other, NULL)
                                                    : PL_GAVE_UP;
}

pl_sync_outcome pl_signal(pl_member *member, pl_sync *sync, void *other) {
    (void)other;
    pl_wake_one(member->group->monitor, sync);
    return PL_DONE;
}

pl_sync_outcome pl_broadcast(pl_member *member, pl_sync *sync, void *other) {
    (void)other;
    pl_wake_all(member->group->monitor, sync);
    return PL_DONE;
}

/* Receivers wait for the channel, and senders for its capacity. */
pl_sync_outcome pl_send(pl_member *member, pl_sync *sync, void *other) {
    pl_message **message = other;
    while (!sync->closed && sync->count >= sync->capacity)
        if (!pl_await(member, &sync->capacity, "to send on a full channel"))
            return PL_GAVE_UP;
    if (sync->closed)
        return PL_REFUSED;
    (*message)->next = NULL;
    *(sync->count++ > 0 ? &sync->last->next : &sync->first) = *message;
    sync->last = *message;
    *message = NULL;
    return pl_signal(member, sync, NULL);
}

pl_sync_outcome pl_receive(pl_member *member, pl_sync *sync, void *other) {
    while (!sync->closed && sync->count == 0)
        if (!pl_await(member, sync, "to receive on an empty channel"))
            return PL_GAVE_UP;
    if (sync->count == 0)
        return PL_REFUSED;
    *(pl_message **)other = sync->first;
    sync->first = sync->first->next;
    sync->count--;
    pl_wake_one(member->group->monitor, &sync->capacity);
    return PL_DONE;
}

pl_sync_outcome pl_close_channel(pl_member *member, pl_sync *sync, void *other) {
    sync->closed = true;
    pl_wake_all(member->group->monitor, &sync->capacity);
    return pl_broadcast(member, sync, other);
}

void pl_drop_messages(pl_sync *channel) {
    for (pl_message *next; channel->first != NULL; channel->first = next) {
        next = channel->first->next;
        free(channel->first);
        channel->count--;
    }
}
