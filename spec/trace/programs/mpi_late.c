/* In each step, another rank has four times the work of the rest. */
#include <mpi.h>

#include "work.h"

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < 8; step++) {
        double sum = rank;
        work(rank == step % size ? 40 : 10);
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, /* planted: imbalance */
                      MPI_COMM_WORLD);
    }
    MPI_Finalize();
}
