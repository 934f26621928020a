#include "mpi/group.h"

#include <stdlib.h>

static pl_group *first_group;

pl_group *pl_first_group(void) {
    return first_group;
}

pl_group *pl_new_group(MPI_Comm users) {
    int size = 0, has_attribute, *largest_tag;
    MPI_Comm_size(users, &size);
    pl_group *group = calloc(1, sizeof *group + (size_t)size * sizeof group->questions[0]);
    if (group == NULL) {
        pl_mpi_note_failure("there was not enough memory for a communicator");
        return NULL;
    }
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largest_tag, &has_attribute);
    group->users = users;
    group->size = size;
    group->next_ticket = PL_FIRST_TICKET;
    group->largest_tag = *largest_tag;
    group->meeting = MPI_REQUEST_NULL;
    MPI_Comm_dup(users, &group->internal);
    MPI_Comm_rank(users, &group->rank);
    group->next = first_group;
    first_group = group;
    return pl_mpi_has_failed() ? NULL : group;
}

pl_group *pl_split_group(const pl_group *group, int colour, int key) {
    MPI_Comm users = MPI_COMM_NULL;
    double start_time = pl_uncharged_clock();
    MPI_Comm_split(group->users, colour < 0 ? MPI_UNDEFINED : colour, key, &users);
    pl_group *part = users == MPI_COMM_NULL ? NULL : pl_new_group(users);
    pl_charge(PL_COMMUNICATING, start_time);
    return part;
}

/* MPI forbids freeing a communicator on which a message waits, and MPICH aborts. So small ones are
 * dropped first. A large one would be read from memory that its sender may have freed, so it keeps
 * its communicator until the job ends. */
static void free_communicator(MPI_Comm *communicator) {
    while (!pl_mpi_has_failed()) {
        int is_waiting = 0, bytes = 0;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, *communicator, &is_waiting, &status);
        if (!is_waiting)
            break;
        MPI_Get_count(&status, MPI_BYTE, &bytes);
        char room[1024];
        if (bytes == MPI_UNDEFINED || bytes > (int)sizeof room)
            return;
        MPI_Recv(room, bytes, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, *communicator,
                 MPI_STATUS_IGNORE);
    }
    MPI_Comm_free(communicator);
}

void pl_release_group(pl_group *group) {
    pl_group **link = &first_group;
    while (*link != group)
        link = &(*link)->next;
    *link = group->next;
    free_communicator(&group->users);
    free_communicator(&group->internal);
    free(group);
}
