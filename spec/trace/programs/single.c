/* One thread writes the output of each step. */
#include "work.h"

int main(void) {
#pragma omp parallel
    for (int step = 0; step < 4; step++) {
#pragma omp for schedule(guided)
        for (int i = 0; i < 64; i++)
            work(4);
#pragma omp single
        work(60); /* planted: serial */
    }
}
