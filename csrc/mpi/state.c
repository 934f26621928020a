#include "mpi/state.h"

#include "base/clock.h"

/* Only the thread that uses MPI changes these. */
pl_status pl_mpi_status = PL_OK;
static pl_error failure;
static double seconds[2];

void pl_mpi_note_failure(const char *reason) {
    if (pl_mpi_status == PL_OK)
        pl_mpi_status = pl_fail(&failure, PL_SYSTEM, "MPI has failed: %s", reason);
}

pl_status pl_mpi_outcome(pl_error *error) {
    if (pl_mpi_status != PL_OK)
        *error = failure;
    return pl_mpi_status;
}

double pl_uncharged_clock(void) {
    return pl_clock() - seconds[PL_WAITING] - seconds[PL_COMMUNICATING];
}

void pl_charge(pl_account account, double start_time) {
    seconds[account] += pl_uncharged_clock() - start_time;
}

double pl_seconds_spent(pl_account account) {
    return seconds[account];
}
