#include "work.h"

int main(void) {
#pragma omp parallel for ordered schedule(static, 1)
    for (int i = 0; i < 64; i++) {
        work(16);
#pragma omp ordered /* planted: lock */
        work(6);
    }
}
