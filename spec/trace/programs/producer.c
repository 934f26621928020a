/* Tasks are made more slowly than they are run. */
#include "work.h"

static __attribute__((noinline)) void consume(void) {
    work(20);
}

int main(void) {
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 64; i++) {
        work(5); /* planted: serial */
#pragma omp task
        consume();
    }
}
