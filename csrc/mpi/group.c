#include "mpi/group.h"

#include <stdlib.h>

#include "mpi/meeting.h"
#include "mpi/runtime.h"

static pl_group *first_group;

pl_group *pl_first_group(void) {
    return first_group;
}

static void find_world_ranks(pl_group *group) {
    MPI_Group members, world;
    MPI_Comm_group(group->users, &members);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    int *ranks = group->world_ranks + group->size;
    for (int rank = 0; rank < group->size; rank++)
        ranks[rank] = rank;
    MPI_Group_translate_ranks(members, group->size, ranks, world, group->world_ranks);
    MPI_Group_free(&members);
    MPI_Group_free(&world);
}

pl_group *pl_new_group(MPI_Comm users) {
    int size = 0;
    MPI_Comm_size(users, &size);
    /* The second half of the list is room for find_world_ranks. */
    pl_group *group = calloc(1, sizeof *group + 2 * (size_t)size * sizeof group->world_ranks[0]);
    if (group == NULL) {
        pl_mpi_note_failure("there was not enough memory for a communicator");
        return NULL;
    }
    group->users = users;
    group->size = size;
    group->next_ticket = PL_FIRST_TICKET;
    group->meeting = MPI_REQUEST_NULL;
    MPI_Comm_dup(users, &group->internal);
    MPI_Comm_rank(users, &group->rank);
    find_world_ranks(group);
    group->next = first_group;
    first_group = group;
    return pl_mpi_has_failed() ? NULL : group;
}

static void release_freed_groups(void) {
    for (pl_group **link = &first_group; *link != NULL;) {
        pl_group *group = *link;
        if (group->has_left && pl_have_all_come(group) && !pl_mpi_has_failed()) {
            *link = group->next;
            MPI_Comm_free(&group->users);
            MPI_Comm_free(&group->internal);
            free(group);
        } else {
            link = &group->next;
        }
    }
}

pl_group *pl_split_group(const pl_group *group, int colour, int key) {
    MPI_Comm users = MPI_COMM_NULL;
    double start_time = pl_uncharged_clock();
    release_freed_groups();
    MPI_Comm_split(group->users, colour < 0 ? MPI_UNDEFINED : colour, key, &users);
    pl_group *part = users == MPI_COMM_NULL ? NULL : pl_new_group(users);
    pl_charge(PL_COMMUNICATING, start_time);
    return part;
}

void pl_free_group(pl_group *group) {
    pl_leave_group(group, PL_BY_FREEING);
    release_freed_groups();
}
