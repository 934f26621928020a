#include "mpi/meeting.h"

#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/random.h"
#include "mpi/collective.h"

/* Each vote's result is its maximum. The ranks agree if the greatest hash is also the least. A
 * vote to leave is the rank plus 1. */
enum { HASH, NEGATED_HASH, FLAG, FREED, ENDED, VOTES };

_Static_assert(VOTES == PL_COUNT(((pl_group *)NULL)->votes), "a group has room for the votes");

/* Asked only between meetings, when the votes are those of the last one. */
static bool is_deserted(const pl_group *group) {
    return group->votes[FREED] > 0 || group->votes[ENDED] > 0;
}

static void cast(pl_group *group, const int64_t votes[VOTES]) {
    if (group->meeting != MPI_REQUEST_NULL) {
        pl_mpi_note_failure("this rank has left a collective half done");
    } else if (!is_deserted(group)) {
        memcpy(group->votes, votes, sizeof group->votes);
        MPI_Iallreduce(MPI_IN_PLACE, group->votes, VOTES, MPI_INT64_T, MPI_MAX, group->internal,
                       &group->meeting);
    }
}

void pl_open_meeting(pl_group *group, const char *purpose, bool flag) {
    uint64_t bits = 0;
    for (const char *letter = purpose; *letter != '\0'; letter++)
        bits = pl_random_bits(bits, (unsigned char)*letter);
    int64_t hash = (int64_t)(bits >> 1);
    cast(group, (int64_t[VOTES]){[HASH] = hash, [NEGATED_HASH] = -hash, [FLAG] = flag});
}

void pl_leave_group(pl_group *group, pl_way_out way) {
    if (group->way_out != PL_STILL_THERE)
        return;
    if (group->is_midway && group->size > 1)
        pl_mpi_note_failure("this rank has left a collective half done");
    int64_t votes[VOTES] = {0};
    votes[way == PL_BY_FREEING ? FREED : ENDED] = group->rank + 1;
    if (!pl_mpi_has_failed())
        cast(group, votes);
    group->way_out = way;
}

bool pl_have_all_come(pl_group *group) {
    int done = 0;
    MPI_Test(&group->meeting, &done, MPI_STATUS_IGNORE);
    return done || pl_mpi_has_failed();
}

static pl_status explain_disagreement(const pl_group *group, const char *purpose, pl_error *error) {
    char first[200] = "", other[sizeof first] = "";
    (void)snprintf(first, sizeof first, "%s", purpose);
    memcpy(other, first, sizeof first);
    pl_broadcast(group, 0, first, sizeof first);
    pl_scalar dissenter = {.integer = strcmp(first, other) != 0 ? group->rank : group->size - 1};
    dissenter = pl_combine_scalar(group, (pl_combining){PL_LEAST, PL_TO_ALL, 0}, false, dissenter);
    pl_broadcast(group, (int)dissenter.integer, other, sizeof other);
    return pl_fail(error, PL_INVALID, "the ranks disagree: rank 0 calls %s, but rank %d calls %s",
                   first, (int)dissenter.integer, other);
}

pl_status pl_close_meeting(pl_group *group, const char *purpose, bool *any_flag, pl_error *error) {
    const int64_t *votes = group->votes;
    if (pl_mpi_has_failed())
        return pl_mpi_outcome(error);
    *any_flag = votes[FLAG];
    group->is_midway = false; /* all have come, so none is blocked in an earlier collective */
    if (votes[ENDED] > 0)
        return pl_fail(error, PL_INVALID, "rank %d has ended", (int)votes[ENDED] - 1);
    if (votes[FREED] > 0)
        return pl_fail(error, PL_INVALID, "rank %d has freed this communicator",
                       (int)votes[FREED] - 1);
    return votes[HASH] == -votes[NEGATED_HASH] ? PL_OK
                                               : explain_disagreement(group, purpose, error);
}
