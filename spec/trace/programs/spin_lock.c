/* A lock that spins and is held only briefly: that of pthreads, or with an argument, a flag. */
#include "work.h"

#include <stdatomic.h>

static pthread_spinlock_t lock;
static atomic_flag flag = ATOMIC_FLAG_INIT;
static int uses_flag;

static void *worker(void *unused) {
    for (int i = 0; i < 256 / workers(); i++) {
        work(4);
        while (uses_flag ? atomic_flag_test_and_set(&flag) : pthread_spin_lock(&lock))
            __builtin_ia32_pause(); /* planted: lock */
        work(1.5);
        uses_flag ? atomic_flag_clear(&flag) : (void)pthread_spin_unlock(&lock);
    }
    return unused;
}

int main(int argc, char **argv) {
    (void)argv;
    uses_flag = argc > 1;
    pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
    run_workers(worker, NULL);
}
