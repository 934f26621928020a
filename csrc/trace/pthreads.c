/* The functions of pthreads, and so those of C++. Their waits are futexes: see futexes.c. */
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <unistd.h>

#include "trace/kernel.h"
#include "trace/ticks.h"
#include "trace/wrappers.h"

#define AROUND(name, wait, held_if_done)                                                           \
    PL_WRAPPER(name) {                                                                             \
        if (pl_is_in_runtime(caller))                                                              \
            return hidden(PL_ARGUMENTS);                                                           \
        pl_intent before = pl_begin_call(wait);                                                    \
        long result = hidden(PL_ARGUMENTS);                                                        \
        pl_self.intent = before;                                                                   \
        if ((int)result == 0)                                                                      \
            pl_self.locks_held += (held_if_done);                                                  \
        if ((held_if_done) < 0)                                                                    \
            pl_recall_spinners();                                                                  \
        return result;                                                                             \
    }

#define LOCK(name) AROUND(name, PL_AT_LOCK, 1)
#define UNLOCK(name) AROUND(name, PL_AT_LOCK, -1)
#define WAIT(name, wait) AROUND(name, wait, 0)

/* clang-format off */
LOCK(pthread_mutex_lock)
LOCK(pthread_mutex_trylock)
LOCK(pthread_mutex_timedlock)
LOCK(pthread_mutex_clocklock)
UNLOCK(pthread_mutex_unlock)
LOCK(pthread_rwlock_rdlock)
LOCK(pthread_rwlock_wrlock)
LOCK(pthread_rwlock_tryrdlock)
LOCK(pthread_rwlock_trywrlock)
LOCK(pthread_rwlock_timedrdlock)
LOCK(pthread_rwlock_timedwrlock)
LOCK(pthread_rwlock_clockrdlock)
LOCK(pthread_rwlock_clockwrlock)
UNLOCK(pthread_rwlock_unlock)
LOCK(pthread_spin_lock)
LOCK(pthread_spin_trylock)
UNLOCK(pthread_spin_unlock)
LOCK(mtx_lock)
UNLOCK(mtx_unlock)

WAIT(pthread_cond_wait, PL_AT_CONDITION)
WAIT(pthread_cond_timedwait, PL_AT_CONDITION)
WAIT(pthread_cond_clockwait, PL_AT_CONDITION)
WAIT(pthread_barrier_wait, PL_AT_BARRIER)
WAIT(pthread_join, PL_AT_JOIN)
WAIT(pthread_timedjoin_np, PL_AT_JOIN)
WAIT(thrd_join, PL_AT_JOIN)
/* clang-format on */

/* A semaphore that is posted by the thread that took it serves as a lock. */
static const void *volatile lock_semaphores[61];
static _Thread_local long last_taken __attribute__((tls_model("initial-exec")));

static const void *volatile *entry_of(long semaphore) {
    return &lock_semaphores[(unsigned long)semaphore / 8 % 61];
}

bool pl_is_lock_semaphore(long address) {
    return (long)*entry_of(address) == address;
}

/* Those who wait already are woken in vain, so that they wait again as at a lock. */
static void note_lock(long semaphore) {
    if (pl_is_lock_semaphore(semaphore))
        return;
    *entry_of(semaphore) = pl_pointer(semaphore);
    int error = errno;
    syscall(SYS_futex, semaphore, FUTEX_WAKE_PRIVATE, INT_MAX);
    errno = error;
}

#define TAKE(name)                                                                                 \
    PL_WRAPPER(name) {                                                                             \
        bool is_lock = pl_is_lock_semaphore(a);                                                    \
        pl_intent before = pl_begin_call(is_lock ? PL_AT_LOCK : PL_AT_CONDITION);                  \
        long result = hidden(PL_ARGUMENTS);                                                        \
        pl_self.intent = before;                                                                   \
        if ((int)result == 0)                                                                      \
            last_taken = a;                                                                        \
        return result;                                                                             \
    }

/* clang-format off */
TAKE(sem_wait)
TAKE(sem_trywait)
TAKE(sem_timedwait)
TAKE(sem_clockwait)
/* clang-format on */

PL_WRAPPER(sem_post) {
    bool is_lock = a == last_taken;
    if (is_lock)
        note_lock(a);
    last_taken = 0;
    pl_intent before = pl_begin_call(is_lock ? PL_AT_LOCK : PL_AT_CONDITION);
    long result = hidden(PL_ARGUMENTS);
    pl_self.intent = before;
    return result;
}
