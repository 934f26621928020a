/* A loop whose iterations grow, under the schedule in OMP_SCHEDULE. */
#include "work.h"

int main(void) {
#pragma omp parallel for schedule(runtime) /* planted: imbalance */
    for (int i = 127; i >= 0; i--)
        work(i * i / 300.0 + 2);
}
