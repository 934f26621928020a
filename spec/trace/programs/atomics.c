/* Workers take items from an atomic counter, after one of them has built a table. */
#include "work.h"

#include <stdatomic.h>

static atomic_int next;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void build_table(void) {
    work(200); /* planted: serial */
}

static void *worker(void *unused) {
    pthread_once(&once, build_table);
    while (next++ < 256)
        work(6);
    return unused;
}

int main(void) {
    run_workers(worker, NULL);
}
