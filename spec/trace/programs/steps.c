/* Two static loops in each step of one region, of which only the second is uneven. */
#include "work.h"

int main(void) {
#pragma omp parallel
    for (int step = 0; step < 8; step++) {
#pragma omp for
        for (int i = 0; i < 64; i++)
            work(1);

#pragma omp for /* planted: imbalance */
        for (int i = 0; i < 64; i++)
            work(i == 5 ? 30 : 1);
    }
}
