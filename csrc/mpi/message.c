#include "mpi/message.h"

#include <string.h>

#include "base/clock.h"
#include "mpi/block.h"
#include "mpi/departure.h"

/* No MPI buffers contents of this size, so their sender has to wait for the receiver anyway. */
enum { UNBUFFERED_BYTES = 64 << 10 };

static bool fits_envelope(const parlab_array *contents) {
    return pl_array_bytes(contents) <= PL_ENCLOSED_BYTES;
}

int pl_seal(pl_envelope *envelope, int kind, const parlab_array *contents) {
    size_t enclosed = fits_envelope(contents) ? pl_array_bytes(contents) : 0;
    envelope->rows = contents->rows;
    envelope->cols = contents->cols;
    envelope->ticket = 0;
    envelope->dtype = (uint8_t)contents->dtype;
    envelope->rank = (uint8_t)contents->rank;
    envelope->kind = (uint16_t)kind;
    if (enclosed > 0)
        memcpy(envelope->enclosed, contents->data, enclosed);
    return (int)(offsetof(pl_envelope, enclosed) + enclosed);
}

parlab_array pl_contents_of(pl_envelope *envelope) {
    parlab_array contents =
        pl_matrix_layout((parlab_dtype)envelope->dtype, envelope->rows, envelope->cols);
    contents.rank = envelope->rank;
    contents.data = fits_envelope(&contents) ? envelope->enclosed : NULL;
    return contents;
}

void pl_unwrap(pl_envelope *envelope, void *room) {
    parlab_array contents = pl_contents_of(envelope);
    if (room != envelope->enclosed && contents.length > 0)
        memcpy(room, envelope->enclosed, pl_array_bytes(&contents));
}

/* Returns the communicator that its envelope travels on. */
static MPI_Comm begin(pl_message *message, pl_group *group, pl_address address, bool is_receive) {
    message->group = group;
    message->address = address;
    message->is_receive = is_receive;
    message->is_to_itself = address.peer == group->rank;
    message->stage = PL_UNMATCHED;
    message->waiting_since = message->futile_since = 0;
    message->envelope_request = message->contents_request = MPI_REQUEST_NULL;
    return address.is_internal ? group->internal : group->users;
}

static void post_contents(pl_message *message, void *data, size_t bytes) {
    pl_block_type described = pl_describe_block(pl_contiguous_block(data, (int64_t)bytes));
    int peer = message->address.peer, ticket = message->envelope.ticket;
    if (message->is_receive)
        MPI_Irecv(data, described.count, described.type, peer, ticket, message->group->internal,
                  &message->contents_request);
    else
        MPI_Isend(data, described.count, described.type, peer, ticket, message->group->internal,
                  &message->contents_request);
    pl_release_block_type(&described);
}

static int take_ticket(pl_group *group) {
    int ticket = group->next_ticket;
    group->next_ticket = ticket == group->largest_tag ? PL_FIRST_TICKET : ticket + 1;
    return ticket;
}

void pl_post_send(pl_message *message, pl_group *group, pl_address to, int kind,
                  const parlab_array *contents) {
    double start = pl_uncharged_clock();
    MPI_Comm communicator = begin(message, group, to, false);
    int bytes = pl_seal(&message->envelope, kind, contents);
    message->envelope.ticket = take_ticket(group);
    /* A synchronous envelope shows when the receiver comes, which tells waiting from moving. */
    (pl_array_bytes(contents) >= UNBUFFERED_BYTES ? MPI_Issend : MPI_Isend)(
        &message->envelope, bytes, MPI_BYTE, to.peer, to.tag, communicator,
        &message->envelope_request);
    if (!fits_envelope(contents))
        post_contents(message, contents->data, pl_array_bytes(contents));
    pl_advance(message);
    pl_charge(PL_COMMUNICATING, start);
}

void pl_post_receive(pl_message *message, pl_group *group, pl_address from) {
    MPI_Comm communicator = begin(message, group, from, true);
    MPI_Irecv(&message->envelope, sizeof message->envelope, MPI_BYTE, from.peer, from.tag,
              communicator, &message->envelope_request);
}

static pl_stage stage_after_posting(const pl_message *message) {
    return message->contents_request == MPI_REQUEST_NULL ? PL_DELIVERED : PL_IN_TRANSIT;
}

static void note_match(pl_message *message, const MPI_Status *status) {
    message->stage = message->is_receive ? PL_NEEDS_ROOM : stage_after_posting(message);
    if (message->is_receive) {
        message->address.peer = status->MPI_SOURCE;
        message->address.tag = status->MPI_TAG;
    }
}

pl_stage pl_advance(pl_message *message) {
    int done = 0;
    MPI_Status status;
    if (message->stage == PL_UNMATCHED) {
        MPI_Test(&message->envelope_request, &done, &status);
        if (done && !pl_mpi_has_failed())
            note_match(message, &status);
    } else if (message->stage == PL_IN_TRANSIT) {
        MPI_Test(&message->contents_request, &done, &status);
        message->stage = done ? PL_DELIVERED : PL_IN_TRANSIT;
    }
    return message->stage;
}

static bool is_moving(const pl_message *message) {
    return (message->stage == PL_UNMATCHED || message->stage == PL_IN_TRANSIT) &&
           !pl_mpi_has_failed();
}

/* Polls for a round. Returns true once it has stopped moving. */
static bool poll_round(pl_message *message) {
    int polls = 0;
    for (double start = is_moving(message) ? pl_uncharged_clock() : 0; is_moving(message);) {
        pl_stage stage = message->stage;
        while (pl_advance(message) == stage && ++polls < PL_POLLS_PER_ROUND)
            continue;
        pl_charge(pl_account_for(stage), start);
        if (polls >= PL_POLLS_PER_ROUND)
            return false;
    }
    return true;
}

bool pl_block_on(pl_message *message, const pl_stop *stop) {
    while (!poll_round(message)) {
        if (pl_stop_requested(stop))
            return false;
        pl_abandon_if_futile(message, true);
    }
    return true;
}

/* A wait for any rank asks one at a time, which keeps the questions of a large job few. */
static bool have_peers_left(pl_message *message, bool is_blocked) {
    pl_group *group = message->group;
    if (message->is_to_itself)
        return is_blocked && (message->is_receive || pl_has_announced_end());
    if (message->address.peer != MPI_ANY_SOURCE) {
        message->peer_left = pl_ask_whether_left(group, message->address.peer);
        return message->peer_left != PL_STILL_THERE;
    }
    for (int rank = 0; rank < group->size; rank++)
        if (rank != group->rank && pl_ask_whether_left(group, rank) == PL_STILL_THERE)
            return false;
    return is_blocked;
}

static void abandon(pl_message *message) {
    if (message->is_receive && !pl_cancel(message))
        return;
    if (message->envelope_request != MPI_REQUEST_NULL)
        MPI_Request_free(&message->envelope_request);
    if (message->contents_request != MPI_REQUEST_NULL)
        MPI_Request_free(&message->contents_request);
    message->stage = PL_ABANDONED;
}

void pl_abandon_if_futile(pl_message *message, bool is_blocked) {
    const double seconds_before_asking = 0.1, seconds_for_last_messages = 1;
    /* A rank that has ended still serves the contents of an envelope that it has sent. */
    if (!is_moving(message) || (message->is_receive && message->stage != PL_UNMATCHED))
        return;
    double now = pl_clock();
    if (message->waiting_since == 0)
        message->waiting_since = now;
    if (now - message->waiting_since < seconds_before_asking)
        return;
    pl_serve_departures();
    if (!have_peers_left(message, is_blocked))
        return;
    if (message->futile_since == 0)
        message->futile_since = now;
    else if (now - message->futile_since > seconds_for_last_messages)
        abandon(message);
}

pl_status pl_check_abandoned(const pl_message *message, pl_error *error) {
    if (message->stage != PL_ABANDONED)
        return PL_OK;
    if (message->is_to_itself || message->address.peer == MPI_ANY_SOURCE)
        return pl_fail(error, PL_INVALID, "no rank is left that could send the message");
    return pl_fail(error, PL_INVALID, "rank %d has %s without %s the message",
                   message->address.peer,
                   message->peer_left == PL_BY_FREEING ? "freed this communicator" : "ended",
                   message->is_receive ? "sending" : "receiving");
}

void pl_accept(pl_message *message, void *room) {
    parlab_array contents = pl_contents_of(&message->envelope);
    if (contents.data == NULL) {
        double start = pl_uncharged_clock(); /* MPI may copy all of it at once */
        post_contents(message, room, pl_array_bytes(&contents));
        pl_charge(PL_COMMUNICATING, start);
    } else {
        pl_unwrap(&message->envelope, room);
    }
    message->stage = stage_after_posting(message);
}

bool pl_cancel(pl_message *message) {
    if (message->is_receive && message->stage == PL_UNMATCHED) {
        int cancelled;
        MPI_Status status;
        MPI_Cancel(&message->envelope_request);
        MPI_Wait(&message->envelope_request, &status);
        MPI_Test_cancelled(&status, &cancelled);
        if (cancelled)
            message->stage = PL_CANCELLED;
        else
            note_match(message, &status);
    }
    return message->stage == PL_CANCELLED;
}
