/* Both phases call one function, whose hot instructions have no line under clang. */
#include "work.h"

#include <math.h>

static __attribute__((noinline)) double iterate(double x, double ms) {
    const char *scale = getenv("SCALE");
    double end = thread_ms() + ms * (scale ? strtod(scale, NULL) : 1);
    if (getenv("TWIN"))
        work(ms);
    else
        while (thread_ms() < end)
            for (int i = 0; i < 2000; i++)
                x = sqrt(x * 1.0001 + 1);
    return x;
}

int main(void) {
    double first = iterate(1, 300); /* planted: serial */
    double results[64];

#pragma omp parallel for
    for (int i = 0; i < 64; i++)
        results[i] = iterate(first + i, 10);
    return results[0] < 0;
}
