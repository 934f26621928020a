/* What a process remembers of its MPI calls: the first failure, and the time that they took. */
#ifndef PL_MPI_STATE_H
#define PL_MPI_STATE_H

#include <stdbool.h>

#include "base/status.h"

/* After a failure the ranks cannot get back in step, so it is reported from then on. */
void pl_mpi_note_failure(const char *reason);
pl_status pl_mpi_outcome(pl_error *error);

/* Inline, since every poll asks. */
static inline bool pl_mpi_has_failed(void) {
    extern pl_status pl_mpi_status;
    return pl_mpi_status != PL_OK;
}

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
