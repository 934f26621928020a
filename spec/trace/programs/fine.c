/* A lock every microsecond or so. */
#include "work.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static long total;

static void *worker(void *unused) {
    for (int i = 0; i < 2000; i++) {
        pthread_mutex_lock(&mutex);
        total++;
        pthread_mutex_unlock(&mutex);
        pthread_barrier_wait(&barrier);
    }
    return unused;
}

int main(void) {
    pthread_barrier_init(&barrier, NULL, (unsigned)workers());
    run_workers(worker, NULL);
    return total != 2000L * workers();
}
