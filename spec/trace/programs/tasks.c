/* Divide and conquer whose merges take as long as their ranges; with an argument, half. */
#include "work.h"

static double merge_ms = 2;

static void solve(int size) { /* NOLINT(misc-no-recursion) */
    if (size == 1) {
        work(16);
        return;
    }
#pragma omp task
    solve(size / 2);
#pragma omp task
    solve(size / 2);
#pragma omp taskwait
    work(size * merge_ms); /* planted: dependencies */
}

int main(int argc, char **argv) {
    (void)argv;
    merge_ms /= argc;
#pragma omp parallel
#pragma omp single
    solve(64);
}
