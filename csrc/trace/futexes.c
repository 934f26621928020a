#include "trace/futexes.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>

#include "trace/teams.h"
#include "trace/ticks.h"
#include "trace/turns.h"
#include "trace/wrappers.h"

int64_t pl_duration(const struct timespec *time) {
    if (time != NULL && (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= PL_SECOND))
        return -1;
    if (time == NULL || time->tv_sec > PL_NEVER / PL_SECOND / 2)
        return PL_NEVER;
    return time->tv_sec * PL_SECOND + time->tv_nsec;
}

/* The program's monotonic clock is the virtual one. */
static int64_t time_until(int64_t deadline, clockid_t clock) {
    if (deadline == PL_NEVER)
        return PL_NEVER;
    int64_t now = clock == CLOCK_MONOTONIC ? pl_the_board->origin + pl_self.slot->clock
                                           : pl_nanoseconds(clock);
    return deadline > now ? deadline - now : 0;
}

/* Processes map a page at different addresses, so only the offset is common. All who wait at that
 * offset are woken, and look at their own word. */
static uint64_t shared_key(const void *address) {
    return PL_KEY_SHARED_FUTEX | (uintptr_t)address % 4096;
}

static uint64_t private_key(long address) {
    return ((uint64_t)address / 4 ^ (uint64_t)pl_self.slot->process << 45) & ~PL_KEY_KIND;
}

static bool has_changed(void *context) {
    const pl_call *call = context;
    return atomic_load((atomic_uint *)pl_pointer(call->argument[0])) != (uint32_t)call->argument[2];
}

/* Where no wrapper has said. A lock with waiters is 2 in libc and in Rust, whose read-write locks
 * have one of the top bits set. */
static pl_activity guess_activity(uint32_t value, bool is_private, bool has_deadline) {
    /* libc waits on a condition with a deadline, if only an endless one, and for its mutex without.
     */
    if (pl_self.intent.wait == PL_AT_CONDITION && !has_deadline)
        return PL_AT_LOCK;
    if (pl_self.intent.wait != PL_RUNNING)
        return pl_self.intent.wait;
    if (is_private && (value == 2 || (value >= 1U << 30 && value != UINT32_MAX)))
        return PL_AT_LOCK;
    return PL_AT_CONDITION;
}

static long wait_at(pl_call call, bool has_deadline) {
    bool is_private = (call.argument[1] & FUTEX_PRIVATE_FLAG) != 0;
    int64_t timeout = pl_duration(pl_pointer(call.argument[3]));
    if (timeout < 0)
        return -EINVAL;
    if (has_deadline)
        timeout = time_until(timeout, call.argument[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME
                                                                              : CLOCK_MONOTONIC);
    if (has_changed(&call))
        return -EAGAIN;
    pl_wait wait = {guess_activity((uint32_t)call.argument[2], is_private, has_deadline),
                    private_key(call.argument[0]),
                    has_deadline ? (uint32_t)call.argument[5] : PL_ALL_BITS,
                    timeout,
                    NULL,
                    &call};
    if (pl_self.intent.wait == PL_AT_CONDITION && pl_is_lock_semaphore(call.argument[0]))
        wait.activity = PL_AT_LOCK;
    if (!is_private) {
        wait.key = shared_key(pl_pointer(call.argument[0]));
        wait.attempt = has_changed;
    } else if (pl_has_untraced_threads && pl_self.intent.region == NULL) {
        wait.attempt = has_changed;
    }
    pl_wait_result result = pl_block(&wait);
    if (result == PL_INTERRUPTED)
        return -EINTR;
    return result == PL_TIMED_OUT ? -ETIMEDOUT : 0;
}

/* OpenMP runtimes spin at their barriers when each thread has a processor, and so wake sooner. */
static long wake_at(const pl_call *call, long address, uint32_t bits, int most) {
    int64_t latency = pl_self.intent.region != NULL ? PL_MICROSECOND : PL_WAKE_LATENCY;
    if (call->argument[1] & FUTEX_PRIVATE_FLAG)
        return pl_wake(private_key(address), bits, most, latency);
    int woken = pl_wake(shared_key(pl_pointer(address)), bits, INT_MAX, latency);
    return woken < most ? woken : most;
}

/* Wakes are made for real too, for whoever waits outside the trace. Requeued threads are woken
 * instead, which a futex's users must allow for. */
long pl_serve_futex(const pl_call *call) {
    long address = call->argument[0], result = 0;
    int operation = (int)call->argument[1] & FUTEX_CMD_MASK, most = (int)call->argument[2];
    pl_take_turn();
    switch (operation) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
        return wait_at(*call, operation == FUTEX_WAIT_BITSET);
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
        if (pl_self.intent.wait == PL_RUNNING)
            pl_note_unwrapped_wake();
        pl_excuse_barrier();
        result = pl_perform(call);
        if (result < 0)
            return result;
        return result + wake_at(call, address,
                                operation == FUTEX_WAKE ? PL_ALL_BITS : (uint32_t)call->argument[5],
                                most);
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
    case FUTEX_WAKE_OP:
        result = pl_perform(call);
        if (result >= 0 && operation == FUTEX_WAKE_OP)
            wake_at(call, call->argument[4], PL_ALL_BITS, INT_MAX);
        return result < 0 ? result : result + wake_at(call, address, PL_ALL_BITS, INT_MAX);
    default:
        return pl_perform(call);
    }
}

long pl_serve_sleep(const pl_call *call) {
    bool has_clock = call->number == SYS_clock_nanosleep;
    clockid_t clock = has_clock ? (clockid_t)call->argument[0] : CLOCK_MONOTONIC;
    const long *times = has_clock ? &call->argument[2] : &call->argument[0];
    bool has_deadline = has_clock && (call->argument[1] & TIMER_ABSTIME) != 0;
    int64_t length = pl_duration(pl_pointer(times[0]));
    if (times[0] == 0 || length < 0 || (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME))
        return pl_perform(call);
    if (has_deadline)
        length = time_until(length, clock);
    pl_take_turn();
    int64_t start = pl_self.slot->clock;
    if (pl_block(&(pl_wait){.activity = PL_ASLEEP, .timeout = length}) == PL_TIMED_OUT)
        return 0;
    struct timespec *rest = pl_pointer(times[1]);
    int64_t left = length - (pl_self.slot->clock - start);
    if (rest != NULL && !has_deadline)
        *rest = (struct timespec){left / PL_SECOND, left % PL_SECOND};
    return -EINTR;
}
