/* Passes numbers round by many of MPI's calls, and prints a digest of all that arrives. Its
 * argument may be "window" or "abort". */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { MOST = 64, LONG = 50000 };

static int rank, size, next, last;
static long digest;
static int out[LONG], in[LONG];

static void note(int count) {
    for (int i = 0; i < count; i++)
        digest = (digest * 31 + in[i]) % 1000003;
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only MPI_Wait and MPI_Waitall */
static void pass_round(int count) {
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Request requests[3] = {MPI_REQUEST_NULL};
    MPI_Status status;
    int which, done;
    MPI_Issend(out, count, MPI_INT, next, 1, world, &requests[1]);
    MPI_Probe(MPI_ANY_SOURCE, 1, world, &status);
    MPI_Irecv(in, count, MPI_INT, status.MPI_SOURCE, MPI_ANY_TAG, world, &requests[2]);
    do
        MPI_Waitany(3, requests, &which, MPI_STATUS_IGNORE);
    while (which != MPI_UNDEFINED);
    note(count);
    MPI_Sendrecv_replace(in, count, MPI_INT, next, 2, last, 2, world, MPI_STATUS_IGNORE);
    note(count);
    MPI_Recv_init(in, count, MPI_INT, next, 3, world, &requests[0]);
    MPI_Send_init(out, count, MPI_INT, last, 3, world, &requests[1]);
    for (int round = 0; round < 3; round++) {
        MPI_Startall(2, requests);
        do
            MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
        while (!done);
        note(count);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Message message;
    MPI_Isend(out, count, MPI_INT, next, 4, world, &requests[0]);
    MPI_Mprobe(last, 4, world, &message, &status);
    MPI_Mrecv(in, count, MPI_INT, &message, &status);
    MPI_Waitsome(1, requests, &done, &which, MPI_STATUSES_IGNORE);
    note(count);
    MPI_Irecv(in, 1, MPI_INT, MPI_ANY_SOURCE, 5, world, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Sendrecv(out, 1, MPI_INT, MPI_PROC_NULL, 6, in, 1, MPI_INT, MPI_PROC_NULL, 6, world,
                 &status);
    MPI_Barrier(world);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static void combine(MPI_Comm comm) {
    int members, counts[MOST], places[MOST];
    MPI_Comm_size(comm, &members);
    for (int i = 0; i < members; i++) {
        counts[i] = 1;
        places[i] = i;
    }
    MPI_Request request;
    MPI_Alltoallv(out, counts, places, MPI_INT, in, counts, places, MPI_INT, comm);
    note(members);
    MPI_Gatherv(out, 1, MPI_INT, in, counts, places, MPI_INT, members - 1, comm);
    MPI_Ibcast(in, members, MPI_INT, members - 1, comm, &request);
    MPI_Barrier(comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    note(members);
    MPI_Scatter(out, 2, MPI_INT, in, 2, MPI_INT, 0, comm);
    note(2);
    MPI_Scan(out, in, LONG, MPI_INT, MPI_SUM, comm);
    note(LONG);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 1, MPI_INT, comm);
    MPI_Reduce_scatter(out, in + members, counts, MPI_INT, MPI_MAX, comm);
    note(members + 1);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    next = (rank + 1) % size;
    last = (rank + size - 1) % size;
    for (int i = 0; i < LONG; i++)
        out[i] = i * 7 + rank;
    pass_round(1);
    pass_round(LONG);
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    combine(half);
    MPI_Comm_free(&half);
    combine(MPI_COMM_WORLD);
    if (argc > 1 && strcmp(argv[1], "abort") == 0 && rank == 1)
        MPI_Abort(MPI_COMM_WORLD, 5);
    if (argc > 1 && strcmp(argv[1], "window") == 0) {
        MPI_Win window;
        MPI_Win_create(in, sizeof in, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
        MPI_Win_free(&window);
    }
    long total;
    MPI_Reduce(&digest, &total, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%ld\n", total);
    MPI_Finalize();
}
