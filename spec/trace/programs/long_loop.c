/* gcc gives this loop's barrier the line of its last statement. */
#include "work.h"

static volatile double results[8];

int main(void) {
#pragma omp parallel
    for (int step = 0; step < 2; step++) {
#pragma omp for schedule(static, 1) /* planted: imbalance */
        for (int i = 0; i < 8; i++) {
            double ms = 5;
            if (i == 3)
                ms = 45;
            work(ms);
            results[i] = ms;
        }
        results[0] = step;
    }
}
