/* Perfectly parallel, but the threads' counters share cache lines, unless an argument pads them. */
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>

enum { STEPS = 100000000, PADDING = 32, MOST_THREADS = 1024 };

static atomic_long counters[MOST_THREADS * PADDING];

int main(int count, char **arguments) {
    (void)arguments;
    long stride = count > 1 ? PADDING : 1;
#pragma omp parallel
    {
        atomic_long *own = &counters[stride * omp_get_thread_num()];
#pragma omp for
        for (long i = 0; i < STEPS; i++)
            atomic_fetch_add_explicit(own, i & 1, memory_order_relaxed);
    }
    printf("%ld\n", atomic_load(&counters[0]));
    return 0;
}
