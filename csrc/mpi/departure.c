#include "mpi/departure.h"

#include <stdlib.h>
#include <time.h>

#include "mpi/meeting.h"
#include "mpi/runtime.h"

typedef struct {
    enum { UNASKED, ASKED, ANSWERED } stage;
    MPI_Request request;
} question;

static struct {
    MPI_Comm communicator; /* of the questions alone */
    question *questions;   /* to each rank of the world */
    int size;
    bool has_announced_end;
} departures;

void pl_prepare_departures(const pl_group *world) {
    MPI_Comm_dup(world->users, &departures.communicator);
    departures.size = world->size;
    departures.questions = calloc((size_t)world->size, sizeof *departures.questions);
    if (departures.questions == NULL)
        pl_mpi_note_failure("there was not enough memory to start");
}

static bool awaits_answer(question *self) {
    if (self->stage != ASKED)
        return false;
    int is_answered = 0;
    MPI_Test(&self->request, &is_answered, MPI_STATUS_IGNORE);
    if (is_answered)
        self->stage = ANSWERED;
    return !is_answered;
}

bool pl_has_rank_ended(int world_rank) {
    question *self = &departures.questions[world_rank];
    if (self->stage == UNASKED) {
        MPI_Issend(NULL, 0, MPI_BYTE, world_rank, 0, departures.communicator, &self->request);
        self->stage = ASKED;
    }
    return !awaits_answer(self);
}

void pl_announce_end(void) {
    if (!departures.has_announced_end)
        for (pl_group *group = pl_first_group(); group != NULL; group = group->next)
            pl_leave_group(group, PL_BY_ENDING);
    departures.has_announced_end = true;
    for (int is_asked = 1; is_asked && !pl_mpi_has_failed();) {
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, departures.communicator, &is_asked, &status);
        if (is_asked && !pl_mpi_has_failed())
            MPI_Recv(NULL, 0, MPI_BYTE, status.MPI_SOURCE, 0, departures.communicator,
                     MPI_STATUS_IGNORE);
    }
}

bool pl_has_announced_end(void) {
    return departures.has_announced_end;
}

void pl_nap(void) {
    nanosleep(&(struct timespec){0, 500000}, NULL);
}

static bool has_open_requests(void) {
    for (pl_group *group = pl_first_group(); group != NULL; group = group->next)
        if (!pl_have_all_come(group))
            return true;
    for (int rank = 0; rank < departures.size; rank++)
        if (awaits_answer(&departures.questions[rank]))
            return true;
    return false;
}

/* A rank enters the barrier when its own questions are answered, so none is open after it. */
void pl_take_leave(void) {
    for (pl_announce_end(); !pl_mpi_has_failed() && has_open_requests(); pl_announce_end())
        pl_nap();
    if (pl_mpi_has_failed())
        return;
    MPI_Request barrier;
    MPI_Ibarrier(departures.communicator, &barrier);
    for (int have_all_ended = 0; !have_all_ended && !pl_mpi_has_failed(); pl_nap()) {
        pl_announce_end();
        MPI_Test(&barrier, &have_all_ended, MPI_STATUS_IGNORE);
    }
}
