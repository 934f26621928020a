/* A semaphore lets two threads in at a time. All have queued before the first leaves. */
#include <semaphore.h>

#include "work.h"

static sem_t permits;

static void *worker(void *unused) {
    sem_wait(&permits); /* planted: lock */
    work(20);
    sem_post(&permits);
    return unused;
}

int main(void) {
    sem_init(&permits, 0, 2);
    enum { THREADS = 32 };
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, worker, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
