/* Some ranks of the job, with the communicators that join them. */
#ifndef PL_MPI_GROUP_H
#define PL_MPI_GROUP_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* Its communicators are parlab's alone, so a host's messages never meet ours. */
typedef struct pl_group {
    MPI_Comm users;    /* the envelopes of users' messages, under their tags */
    MPI_Comm internal; /* everything else, under the tags below */
    int rank, size;
    int next_ticket;

    /* The state of its meetings (see mpi/meeting.h). */
    MPI_Request meeting;
    int64_t votes[5];
    bool has_left;  /* this rank has, and so has opened its last meeting */
    bool is_midway; /* this rank has begun a part of a collective that the others block in */

    struct pl_group *next;
    int world_ranks[]; /* of its members */
} pl_group;

enum {
    PL_COLLECTIVE_TAG, /* envelopes */
    PL_READY_TAG,
    PL_TRANSFER_TAG,                       /* and the next eight, for a stencil's directions */
    PL_FIRST_TICKET = PL_TRANSFER_TAG + 9, /* from here on, the contents of envelopes */
};

/* The group takes over `users`, and its handler of failures. NULL if MPI has failed. */
pl_group *pl_new_group(MPI_Comm users);

/* The ranks that give the same colour, in the order of their keys. NULL for a negative colour. */
pl_group *pl_split_group(const pl_group *group, int colour, int key);

/* Leaves the group without waiting. It is released once its other ranks have heard of that. */
void pl_free_group(pl_group *group);

/* The list of those that have not been released. */
pl_group *pl_first_group(void);

#endif
