/* Perfectly parallel, and bound by memory. */
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 10000000, PASSES = 40 };

int main(void) {
    double *a = calloc(LENGTH, sizeof *a), *b = calloc(LENGTH, sizeof *b);
    for (int pass = 0; pass < PASSES; pass++) {
#pragma omp parallel for
        for (long i = 0; i < LENGTH; i++) {
            a[i] += pass;
            b[i] += a[i];
        }
    }
    printf("%g\n", b[1]);
    free(a);
    free(b);
    return 0;
}
