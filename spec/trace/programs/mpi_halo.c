/* In each step, each rank of a ring sends a megabyte to both its neighbours. With OVERLAP set, it
 * works while they travel. */
#include <mpi.h>

#include "work.h"

enum { BYTES = 1000000 };

static char out[BYTES], in[2][BYTES];

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int neighbours[] = {(rank + 1) % size, (rank + size - 1) % size};
    for (int step = 0; step < 8; step++) {
        MPI_Request requests[4];
        if (!getenv("OVERLAP"))
            work(10);
        for (int i = 0; i < 2; i++) {
            MPI_Irecv(in[i], BYTES, MPI_CHAR, neighbours[i], i, MPI_COMM_WORLD, &requests[i]);
            MPI_Isend(out, BYTES, MPI_CHAR, neighbours[1 - i], i, MPI_COMM_WORLD, &requests[2 + i]);
        }
        if (getenv("OVERLAP"))
            work(10);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE); /* planted: communication */
    }
    MPI_Finalize();
}
