/* The program's own MPI, found at run time, so that the tracer is built without any. Open MPI and
 * the family of MPICH differ in a few constants, and in whether a handle is a pointer or an int. A
 * long holds either. */
#ifndef PL_TRACE_MPI_LIBRARY_H
#define PL_TRACE_MPI_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PL_MOST_RANKS = 1024, PL_ANY = -1 };

typedef struct {
    _Alignas(8) int fields[8];
} pl_mpi_status;

typedef struct {
    size_t handle_bytes;
    int any_source, no_process;
    int source_field, tag_field; /* of a status */
    long world, no_request;

    int (*comm_rank)(long comm, int *rank);
    int (*comm_size)(long comm, int *size);
    int (*comm_test_inter)(long comm, int *flag);
    int (*comm_group)(long comm, long *group);
    int (*group_translate_ranks)(long from, int count, const int *ranks, long to, int *translated);
    int (*group_free)(long *group);
    int (*type_size)(long type, int *bytes);
    int (*isend)(long buffer, long count, long type, long to, long tag, long comm, long *request);
    int (*issend)(long buffer, long count, long type, long to, long tag, long comm, long *request);
    int (*ibsend)(long buffer, long count, long type, long to, long tag, long comm, long *request);
    int (*irecv)(long buffer, long count, long type, long from, long tag, long comm, long *request);
    int (*iprobe)(int from, int tag, long comm, int *flag, pl_mpi_status *status);
    int (*request_get_status)(long request, int *flag, pl_mpi_status *status);
    int (*wait)(long *request, void *status);
} pl_mpi_library;

extern pl_mpi_library pl_mpi;

typedef enum { PL_KNOWN_MPI, PL_UNKNOWN_MPI, PL_NO_MPI } pl_mpi_kind;

/* `function` is one of the library's. A stub for serial builds is no MPI. */
pl_mpi_kind pl_find_mpi(const void *function);

/* An argument without the bits that an int leaves undefined. */
long pl_handle(long argument);
long pl_handle_at(const void *list, int index);

double pl_bytes_of(double count, long type);

typedef struct {
    long comm;
    uint64_t context; /* the same for all its members; duplicates share it */
    int size, rank;
    int in_world[PL_MOST_RANKS];
} pl_communicator;

/* NULL for one that joins two groups or jobs. It lasts until the turn is passed. */
const pl_communicator *pl_describe(long comm);

/* When one is freed, its handle may come to mean another. */
void pl_forget_communicators(void);

#endif
