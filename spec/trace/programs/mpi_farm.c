/* The first rank hands 128 items to whoever asks. The first item is long, so the order in which the
 * others ask decides the time. With POLL set, it polls for their questions. */
#include <mpi.h>

#include "work.h"

enum { ITEMS = 128 };

static void deal(int size) {
    for (int item = 0; item < ITEMS + size - 1; item++) {
        MPI_Status status;
        for (int has_come = !getenv("POLL"); !has_come;)
            MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_come, &status);
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
        MPI_Send(&item, 1, MPI_INT, status.MPI_SOURCE, 0, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0)
        deal(size);
    for (int item = 0; rank > 0 && item < ITEMS;) {
        MPI_Sendrecv(NULL, 0, MPI_INT, 0, 0, &item, 1, MPI_INT, 0, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        if (item < ITEMS)
            work(item == 0 ? 260 : 20);
    }
    MPI_Finalize();
}
