/* MPI's life in this process: starting it and ending it. */
#ifndef PL_MPI_RUNTIME_H
#define PL_MPI_RUNTIME_H

#include "mpi/group.h"

/* Starts MPI unless the host has, and gives all the job's ranks. The first call is collective.
 * What we started ends when the process exits: by MPI_Finalize, or after a failure, which a status
 * other than 0 shows, by ending the whole job. */
pl_status pl_mpi_start(pl_group **world, pl_error *error);

/* PL_INVALID on another thread than the first to use MPI, after fork, and after MPI has ended. */
pl_status pl_mpi_check_usable(pl_error *error);

/* Writes the reason and this rank to standard error, and ends every rank. It is the one place where
 * parlab does either: ranks that wait for a failed one could not be told in any other way. */
_Noreturn void pl_mpi_abort(const char *reason, int exit_status);

#endif
