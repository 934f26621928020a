/* As barrier.c, with a barrier that is made of a mutex and a condition. */
#include "work.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t complete = PTHREAD_COND_INITIALIZER;
static int arrived;

static void *worker(void *number) {
    int count = workers();
    for (int step = 0; step < 8; step++) {
        work(*(int *)number == step % count ? 40 : 3);
        pthread_mutex_lock(&mutex);
        if (++arrived % count == 0)
            pthread_cond_broadcast(&complete);
        while (arrived < (step + 1) * count)
            pthread_cond_wait(&complete, &mutex); /* planted: imbalance */
        pthread_mutex_unlock(&mutex);
    }
    return NULL;
}

int main(void) {
    run_workers(worker, NULL);
}
