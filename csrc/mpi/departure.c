#include "mpi/departure.h"

#include <time.h>

#include "mpi/meeting.h"

static bool has_announced_end;

static bool is_complete(MPI_Request *request) {
    int done = 0;
    MPI_Test(request, &done, MPI_STATUS_IGNORE);
    return done;
}

pl_way_out pl_ask_whether_left(pl_group *group, int rank) {
    pl_question *question = &group->questions[rank];
    if (!question->was_asked) {
        MPI_Request asking;
        MPI_Irecv(&question->answer, 1, MPI_INT, rank, PL_ANSWER_TAG, group->internal,
                  &question->request);
        MPI_Isend(NULL, 0, MPI_BYTE, rank, PL_QUESTION_TAG, group->internal, &asking);
        MPI_Request_free(&asking);
        question->was_asked = true;
    }
    return is_complete(&question->request) ? (pl_way_out)question->answer : PL_STILL_THERE;
}

static void answer_questions(const pl_group *group) {
    int answer = (int)group->way_out;
    while (!pl_mpi_has_failed()) {
        int is_asked = 0;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, PL_QUESTION_TAG, group->internal, &is_asked, &status);
        if (!is_asked)
            return;
        MPI_Recv(NULL, 0, MPI_BYTE, status.MPI_SOURCE, PL_QUESTION_TAG, group->internal,
                 MPI_STATUS_IGNORE);
        MPI_Send(&answer, 1, MPI_INT, status.MPI_SOURCE, PL_ANSWER_TAG, group->internal);
    }
}

static bool awaits_answers(pl_group *group) {
    for (int rank = 0; rank < group->size; rank++)
        if (group->questions[rank].was_asked && !is_complete(&group->questions[rank].request))
            return true;
    return false;
}

/* A rank enters the barrier when its own questions are answered, so none is open after it. */
static bool have_all_left(pl_group *group) {
    if (!group->is_in_last_barrier && !awaits_answers(group)) {
        MPI_Ibarrier(group->users, &group->last_barrier);
        group->is_in_last_barrier = true;
    }
    return group->is_in_last_barrier && is_complete(&group->last_barrier) &&
           pl_have_all_come(group);
}

void pl_serve_departures(void) {
    for (pl_group *group = pl_first_group(), *next; group != NULL; group = next) {
        next = group->next;
        if (group->way_out == PL_STILL_THERE || pl_mpi_has_failed())
            continue;
        answer_questions(group);
        /* In a group that was not freed, pending messages may yet ask questions. */
        if (group->way_out == PL_BY_FREEING && have_all_left(group))
            pl_release_group(group);
    }
}

void pl_free_group(pl_group *group) {
    pl_leave_group(group, PL_BY_FREEING);
    pl_serve_departures();
}

void pl_announce_end(void) {
    for (pl_group *group = pl_first_group(); group != NULL; group = group->next)
        pl_leave_group(group, PL_BY_ENDING);
    has_announced_end = true;
    pl_serve_departures();
}

bool pl_has_announced_end(void) {
    return has_announced_end;
}

void pl_nap(void) {
    nanosleep(&(struct timespec){0, 500000}, NULL);
}

static bool have_all_ended(void) {
    bool have_ended = true;
    for (pl_group *group = pl_first_group(); group != NULL; group = group->next)
        have_ended &= have_all_left(group);
    return have_ended;
}

void pl_take_leave(void) {
    pl_announce_end();
    while (!pl_mpi_has_failed() && !have_all_ended()) {
        pl_nap();
        pl_serve_departures();
    }
}
