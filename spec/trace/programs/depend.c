/* A wavefront of tasks. */
#include "work.h"

int main(void) {
    static char cell[9][9];
#pragma omp parallel
#pragma omp single
    for (int i = 1; i < 9; i++)
        for (int j = 1; j < 9; j++) {
#pragma omp task depend(in : cell[i - 1][j], cell[i][j - 1]) depend(out : cell[i][j])
            work(20); /* planted: dependencies */
        }
    return cell[8][8];
}
