/* How a rank that frees a group, or ends normally, lets the others know, so that none waits for it
 * for ever.
 *
 * Collectives learn of it from its last meeting in the group. For messages, a rank that has waited
 * for some time sends its peer a question, which the peer answers only once it has left the group.
 * So messages that come in time pay nothing. */
#ifndef PL_MPI_DEPARTURE_H
#define PL_MPI_DEPARTURE_H

#include "mpi/group.h"

/* It does not block: the first call asks, and a later one has the answer. MPI orders messages only
 * within a communicator, so that may overtake the rank's last messages. */
pl_way_out pl_ask_whether_left(pl_group *group, int rank);

/* Answers the questions in the groups that this rank has left, and releases each freed one that all
 * its members have left. Every long wait must call it now and then. */
void pl_serve_departures(void);

/* Leaves the group without waiting. */
void pl_free_group(pl_group *group);

/* Leaves all groups without waiting. */
void pl_announce_end(void);
bool pl_has_announced_end(void);

/* Announces the end, and waits until all ranks have ended, or MPI has failed. */
void pl_take_leave(void);

/* For a wait that may be long, while the others need the core. */
void pl_nap(void);

#endif
