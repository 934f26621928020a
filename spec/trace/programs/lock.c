/* A table behind the kind of lock that LOCK names. With an argument, it is held half as long. */
#include "work.h"

#include <semaphore.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static sem_t semaphore;
static double held_ms = 8;
static char kind;

static void *worker(void *unused) {
    for (int i = 0; i < 64 / workers(); i++) {
        work(24);
        kind == 'm'   ? pthread_mutex_lock(&mutex)
        : kind == 'r' ? pthread_rwlock_wrlock(&rwlock) /* planted: lock */
                      : sem_wait(&semaphore);
        work(held_ms);
        kind == 'm'   ? pthread_mutex_unlock(&mutex)
        : kind == 'r' ? pthread_rwlock_unlock(&rwlock)
                      : sem_post(&semaphore);
    }
    return unused;
}

int main(int argc, char **argv) {
    (void)argv;
    const char *name = getenv("LOCK");
    kind = *(name ? name : "mutex");
    held_ms /= argc;
    sem_init(&semaphore, 0, 1);
    run_workers(worker, NULL);
}
