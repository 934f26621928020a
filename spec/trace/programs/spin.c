/* As barrier.c, with a barrier that spins. The twin must nap, to leave the real processors free. */
#include "work.h"

#include <stdatomic.h>

static atomic_int arrived;

static void *worker(void *number) {
    int count = workers(), naps = getenv("TWIN") != NULL;
    for (int step = 0; step < 8; step++) {
        work(*(int *)number == step % count ? 40 : 3);
        arrived++;
        while (arrived < (step + 1) * count) /* planted: imbalance */
            naps ? (void)usleep(500) : __builtin_ia32_pause();
    }
    return NULL;
}

int main(void) {
    run_workers(worker, NULL);
}
