/* The compiler inlines all of these but `parse`. On 8 processors a step takes 300 + 100 + 100 ms.
 */
#include "work.h"

static inline __attribute__((always_inline)) void compute(double ms) {
    work(ms);
}

static __attribute__((noinline)) void parse(void) {
    compute(100);
}

static void load(void) {
    parse();
}

static void prepare(void) {
    compute(300); /* planted: serial */
}

static void solve(void) {
#pragma omp parallel for
    for (int i = 0; i < 8; i++)
        compute(100);
}

static void step(void) {
    load();
    prepare();
    solve();
}

int main(void) {
    step();
}
