/* The first rank prepares the input, while the others wait for it. */
#include <mpi.h>

#include "work.h"

int main(int argc, char **argv) {
    int rank, size, input = 0, result;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0)
        work(300); /* planted: serial */
    MPI_Bcast(&input, 1, MPI_INT, 0, MPI_COMM_WORLD);
    work(1280.0 / size);
    MPI_Reduce(&input, &result, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Finalize();
}
