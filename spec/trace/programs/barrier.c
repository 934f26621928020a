/* A different worker is late for each barrier. */
#include "work.h"

static pthread_barrier_t barrier;

static void *worker(void *number) {
    for (int step = 0; step < 8; step++) {
        work(*(int *)number == step % workers() ? 40 : 3);
        pthread_barrier_wait(&barrier); /* planted: imbalance */
    }
    return NULL;
}

int main(void) {
    pthread_barrier_init(&barrier, NULL, (unsigned)workers());
    run_workers(worker, NULL);
}
