/* MPI's life in this process: starting it, ending it, its failures and the time that it takes. */
#ifndef PL_MPI_RUNTIME_H
#define PL_MPI_RUNTIME_H

#include "base/status.h"
#include "mpi/group.h"

/* Starts MPI unless the host has, and gives all the job's ranks. The first call is collective.
 * What we started ends when the process exits: by MPI_Finalize, or after a failure, which a status
 * other than 0 shows, by ending the whole job. */
pl_status pl_mpi_start(pl_group **world, pl_error *error);

/* PL_INVALID on another thread than the first to use MPI, after fork, and after MPI has ended. */
pl_status pl_mpi_check_usable(pl_error *error);

int pl_mpi_largest_tag(void);

/* A failure of an MPI call is remembered, as a stream's is. This reports it, from then on. */
pl_status pl_mpi_outcome(pl_error *error);
bool pl_mpi_has_failed(void);

/* The same for a failure of ours, after which the ranks cannot get back in step. */
void pl_mpi_note_failure(const char *reason);

/* Writes the reason and this rank to standard error, and ends every rank. It is the one place where
 * parlab does either: ranks that wait for a failed one could not be told in any other way. */
_Noreturn void pl_mpi_abort(const char *reason, int exit_status);

typedef enum {
    PL_WAITING,       /* for another rank to reach its side of a message or a collective */
    PL_COMMUNICATING, /* the rest of the time in MPI */
} pl_account;

/* A charge adds the time since `start_time` on this clock to an account, and sets the clock back by
 * as much. So charges can nest or follow each other, and no second counts twice. */
double pl_uncharged_clock(void);
void pl_charge(pl_account account, double start_time);

double pl_seconds_spent(pl_account account);

#endif
