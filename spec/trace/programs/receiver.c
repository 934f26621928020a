/* The workers wait for a slow sender under a lock, as those of a pool in Rust do. */
#include "work.h"

#include <semaphore.h>

static pthread_mutex_t receiver = PTHREAD_MUTEX_INITIALIZER;
static sem_t sent;
static int taken;

static void *worker(void *unused) {
    for (;;) {
        pthread_mutex_lock(&receiver);
        int has_job = taken++ < 64;
        if (has_job)
            sem_wait(&sent);
        pthread_mutex_unlock(&receiver);
        if (!has_job)
            return unused;
        work(20);
    }
}

static void send_all(void) {
    for (int i = 0; i < 64; i++) {
        work(5); /* planted: serial */
        sem_post(&sent);
    }
}

int main(void) {
    sem_init(&sent, 0, 0);
    run_workers(worker, send_all);
}
