/* One reader feeds the workers through a queue. With an argument, it is twice as fast. */
#include "work.h"

enum { BLOCKS = 64 };
static pthread_mutex_t queue = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int ready, taken;
static double read_ms = 5;

static void *worker(void *unused) {
    for (;;) {
        pthread_mutex_lock(&queue);
        while (taken == ready && taken < BLOCKS)
            pthread_cond_wait(&changed, &queue);
        int got = taken < BLOCKS;
        taken += got;
        pthread_mutex_unlock(&queue);
        if (!got)
            return unused;
        work(20);
    }
}

static void read_blocks(void) {
    for (int block = 0; block < BLOCKS; block++) {
        work(read_ms); /* planted: serial */
        pthread_mutex_lock(&queue);
        ready++;
        pthread_cond_broadcast(&changed);
        pthread_mutex_unlock(&queue);
    }
}

int main(int argc, char **argv) {
    (void)argv;
    read_ms /= argc;
    run_workers(worker, read_blocks);
}
