/* Some ranks of the job, with the communicators that join them. */
#ifndef PL_MPI_GROUP_H
#define PL_MPI_GROUP_H

#include <mpi.h>
#include <stdint.h>

#include "mpi/state.h"

typedef enum { PL_STILL_THERE, PL_BY_FREEING, PL_BY_ENDING } pl_way_out;

/* The question to a member whether it has left the group (see mpi/departure.h). */
typedef struct {
    bool was_asked;
    int answer; /* a pl_way_out */
    MPI_Request request;
} pl_question;

/* Its communicators are parlab's alone, so a host's messages never meet ours. */
typedef struct pl_group {
    MPI_Comm users;    /* the envelopes of users' messages, under their tags */
    MPI_Comm internal; /* everything else, under the tags below */
    int rank, size;
    int next_ticket, largest_tag;

    /* The state of its meetings (see mpi/meeting.h). */
    MPI_Request meeting;
    int64_t votes[5];
    bool is_midway; /* this rank has begun a part of a collective that the others block in */

    /* The state of this rank's departure. */
    pl_way_out way_out;
    bool is_in_last_barrier;
    MPI_Request last_barrier;

    struct pl_group *next;
    pl_question questions[]; /* to each member */
} pl_group;

enum {
    PL_COLLECTIVE_TAG, /* envelopes */
    PL_QUESTION_TAG,
    PL_ANSWER_TAG,
    PL_READY_TAG,
    PL_TRANSFER_TAG,                       /* and the next eight, for a stencil's directions */
    PL_FIRST_TICKET = PL_TRANSFER_TAG + 9, /* from here on, the contents of envelopes */
};

/* The group takes over `users`, and its handler of failures. NULL if MPI has failed. */
pl_group *pl_new_group(MPI_Comm users);

/* The ranks that give the same colour, in the order of their keys. NULL for a negative colour. */
pl_group *pl_split_group(const pl_group *group, int colour, int key);

/* The list of those that have not been released. */
pl_group *pl_first_group(void);

void pl_release_group(pl_group *group);

#endif
