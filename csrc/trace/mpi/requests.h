/* The operations behind a rank's requests, by their handles. */
#ifndef PL_TRACE_MPI_REQUESTS_H
#define PL_TRACE_MPI_REQUESTS_H

#include "trace/mpi/operations.h"

/* A persistent request is inactive until pl_start_request. */
void pl_add_request(long request, pl_operation operation, bool is_persistent);
void pl_start_request(long request);
void pl_free_request(long request);

/* A copy of its operation. */
pl_operation pl_operation_of(long request);

/* For such a copy, once MPI has said that it is complete. */
void pl_complete_request(const pl_operation *operation);

#endif
