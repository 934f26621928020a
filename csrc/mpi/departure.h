/* How a rank that ends normally lets the others know, so that none waits for it for ever.
 *
 * Collectives learn of it from its last meeting in each group. For messages, a rank that has waited
 * for some time sends its peer a question: an empty synchronous message, which the peer receives
 * only when it ends. So the send's completion is the answer, and messages that come in time pay
 * nothing. */
#ifndef PL_MPI_DEPARTURE_H
#define PL_MPI_DEPARTURE_H

#include "mpi/group.h"

/* All ranks call it, once. */
void pl_prepare_departures(const pl_group *world);

/* It does not block: the first call asks, and a later one has the answer. MPI orders messages only
 * within a communicator, so that may overtake the rank's last messages. */
bool pl_has_rank_ended(int world_rank);

/* Tells the others that this rank has ended. It must be called again until they all have. */
void pl_announce_end(void);
bool pl_has_announced_end(void);

/* Announces the end until all ranks have ended, or MPI has failed. */
void pl_take_leave(void);

/* For a wait that may be long, while the others need the core. */
void pl_nap(void);

#endif
