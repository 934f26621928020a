/* A meeting is the small all-reduce that comes before each collective. Ranks that are about to do
 * different things would hang or overwrite memory, and here they find out. It does not block, so a
 * rank can serve its pending receives until all have come. */
#ifndef PL_MPI_MEETING_H
#define PL_MPI_MEETING_H

#include "mpi/group.h"

/* `purpose` must be the same text on every rank. `flag` need not be the same. */
void pl_open_meeting(pl_group *group, const char *purpose, bool flag);
bool pl_have_all_come(pl_group *group);

/* PL_INVALID on every rank if their purposes differ, or if a rank has left the group. `any_flag`
 * says whether any rank set its. */
pl_status pl_close_meeting(pl_group *group, const char *purpose, bool *any_flag, pl_error *error);

/* Opens this rank's last meeting. It fails the others' next one, and all that they try later. */
void pl_leave_group(pl_group *group, pl_way_out way);

#endif
