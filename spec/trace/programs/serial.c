/* A serial phase before a parallel loop. With an argument, it is twice as fast. */
#include "work.h"

static __attribute__((noinline)) void read_input(double ms) {
    work(ms); /* planted: serial */
}

int main(int argc, char **argv) {
    (void)argv;
    read_input(argc > 1 ? 150 : 300);
#pragma omp parallel for
    for (int i = 0; i < 128; i++)
        work(10);
}
