#include "team/event.h"

#include <linux/futex.h>
#include <sched.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

/* The state counts the posts in its upper bits. */
enum { ASLEEP = 1, POSTED = 2 };

/* A sleeper takes some 50 microseconds to wake, so waits much longer than that lose little. */
static const double SPIN_SECONDS = 1e-3;

enum { SPINS_BETWEEN_YIELDS = 256 };

void pl_event_post(pl_event *event) {
    if (atomic_fetch_add(&event->state, POSTED) & ASLEEP)
        syscall(SYS_futex, &event->state, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

bool pl_spin_until(const atomic_uint *word, unsigned value) {
    for (int i = 0; i < SPINS_BETWEEN_YIELDS; i++) {
        if (atomic_load_explicit(word, memory_order_acquire) == value)
            return true;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb"); /* it takes about as long, whereas `yield` takes no time */
#endif
    }
    return false;
}

void pl_event_await(pl_event *event, unsigned count) {
    unsigned posted = count * POSTED;
    if (pl_spin_until(&event->state, posted))
        return;
    /* Yielding lets the poster run where the two share a processor. */
    double deadline = pl_clock() + SPIN_SECONDS;
    while (pl_clock() < deadline) {
        sched_yield();
        if (pl_spin_until(&event->state, posted))
            return;
    }
    unsigned state;
    while ((state = atomic_fetch_or(&event->state, ASLEEP) | ASLEEP) != (posted | ASLEEP))
        syscall(SYS_futex, &event->state, FUTEX_WAIT_PRIVATE, state, NULL, NULL, 0);
    atomic_fetch_and(&event->state, ~(unsigned)ASLEEP);
}
