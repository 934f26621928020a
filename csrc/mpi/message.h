/* Messages whose receiver knows neither their type nor their size.
 *
 * An envelope goes under the user's tag, and says what follows. Small contents are enclosed in it.
 * Others go straight from the sender's memory to the receiver's, under a ticket that the envelope
 * names, so they cannot be taken for another message's. */
#ifndef PL_MPI_MESSAGE_H
#define PL_MPI_MESSAGE_H

#include "base/array.h"
#include "base/stop.h"
#include "mpi/group.h"

enum { PL_ENCLOSED_BYTES = 512 };

typedef struct {
    int64_t rows, cols;
    int32_t ticket;
    uint8_t dtype, rank;
    uint16_t kind; /* what the contents stand for, which is the caller's business */
    char enclosed[PL_ENCLOSED_BYTES];
} pl_envelope;

/* Labels the envelope, and encloses the contents if they fit. Returns the bytes that are in use. */
int pl_seal(pl_envelope *envelope, int kind, const parlab_array *contents);

/* The contents' layout. Its data are the enclosed ones, or NULL. */
parlab_array pl_contents_of(pl_envelope *envelope);

/* Copies enclosed contents to `room`, unless that is where they are. */
void pl_unwrap(pl_envelope *envelope, void *room);

typedef struct {
    bool is_internal; /* a part of a collective, which users' receives do not see */
    int peer, tag;
} pl_address;

typedef enum {
    PL_UNMATCHED,  /* the other rank has not come yet */
    PL_NEEDS_ROOM, /* a receive has its envelope, and waits for pl_accept */
    PL_IN_TRANSIT,
    PL_DELIVERED,
    PL_CANCELLED,
    PL_ABANDONED, /* the ranks that could have finished it have left the group */
} pl_stage;

static inline pl_account pl_account_for(pl_stage stage) {
    return stage == PL_UNMATCHED ? PL_WAITING : PL_COMMUNICATING;
}

/* Neither it nor its contents may move or go before it is delivered or cancelled. MPI cannot
 * cancel a send, so an abandoned one stays where it is too. */
typedef struct {
    pl_group *group;
    pl_address address; /* a receive's gets the real peer and tag when it is matched */
    bool is_receive, is_to_itself;
    pl_stage stage;
    pl_way_out peer_left; /* how, if the message was abandoned for that */
    MPI_Request envelope_request, contents_request;
    double waiting_since, futile_since; /* on pl_clock; 0 until then */
    pl_envelope envelope;
} pl_message;

void pl_post_send(pl_message *message, pl_group *group, pl_address to, int kind,
                  const parlab_array *contents);
void pl_post_receive(pl_message *message, pl_group *group, pl_address from);

/* Goes on by at most one stage, without blocking, and returns the stage. */
pl_stage pl_advance(pl_message *message);

/* So many polls go between two looks at anything else, such as Ctrl-C. */
enum { PL_POLLS_PER_ROUND = 64 };

/* Waits until it is finished or needs room, or MPI has failed. Returns false if it was stopped. */
bool pl_block_on(pl_message *message, const pl_stop *stop);

/* To be called now and then while the message is waited for. Unless `is_blocked`, this rank may yet
 * send what it is to receive. */
void pl_abandon_if_futile(pl_message *message, bool is_blocked);

/* PL_INVALID, and why, if it was abandoned. */
pl_status pl_check_abandoned(const pl_message *message, pl_error *error);

void pl_accept(pl_message *message, void *room);

/* Only a receive that is not matched yet can be cancelled. Returns whether it was. */
bool pl_cancel(pl_message *message);

#endif
