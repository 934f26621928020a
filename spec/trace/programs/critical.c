/* A long critical section in a dynamic loop. */
#include "work.h"

int main(void) {
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 64; i++) {
        work(16);
#pragma omp critical /* planted: lock */
        work(6);
    }
}
