#include "mpi/queue.h"

#include "base/clock.h"
#include "mpi/departure.h"
#include "mpi/meeting.h"
#include "mpi/runtime.h"

bool pl_has_requests_in(const pl_queue *queue, const pl_group *group) {
    for (const pl_request *self = queue->head.next; self != &queue->head; self = self->next)
        if (self->message.group == group)
            return true;
    return false;
}

void pl_enqueue(pl_queue *queue, pl_request *request) {
    request->is_pending = true;
    request->was_interrupted = false;
    request->previous = queue->head.previous;
    request->next = &queue->head;
    request->previous->next = request;
    queue->head.previous = request;
}

void pl_advance_request(pl_queue *queue, pl_request *request, void *caller) {
    pl_message *message = &request->message;
    if (pl_advance(message) == PL_NEEDS_ROOM)
        pl_accept(message, queue->find_room(caller, request));
    if (message->stage < PL_DELIVERED)
        return;
    request->previous->next = request->next;
    request->next->previous = request->previous;
    request->is_pending = false;
    if (message->is_receive || message->stage != PL_ABANDONED)
        queue->release(caller, request);
}

static void advance_fully(pl_queue *queue, pl_request *request, void *caller) {
    pl_stage before;
    do {
        before = request->message.stage;
        pl_advance_request(queue, request, caller);
    } while (request->is_pending && request->message.stage != before);
}

static void serve(pl_queue *queue, const pl_request *except, void *caller) {
    for (pl_request *self = queue->head.next, *next; self != &queue->head; self = next) {
        next = self->next;
        if (self != except)
            advance_fully(queue, self, caller);
    }
}

void pl_drop_finished_requests(pl_queue *queue, void *caller) {
    for (pl_request *oldest = NULL; queue->head.next != oldest && !pl_is_empty_queue(queue);) {
        oldest = queue->head.next;
        advance_fully(queue, oldest, caller);
    }
}

/* A rank that works between its tests may be looking for a message that need not come, such as a
 * signal to stop. One that does nothing but test is as good as blocked. */
static bool only_tests(pl_queue *queue, double now) {
    const double longest_pause = 5e-6;
    const int enough = 1000;
    if (now - queue->test_time > longest_pause)
        queue->tests_in_a_row = 0;
    else if (queue->tests_in_a_row < enough)
        queue->tests_in_a_row++;
    queue->test_time = now;
    return queue->tests_in_a_row == enough;
}

void pl_test_request(pl_queue *queue, pl_request *request, void *caller) {
    double start = pl_uncharged_clock();
    bool is_blocked = only_tests(queue, start);
    serve(queue, NULL, caller);
    pl_abandon_if_futile(&request->message, is_blocked);
    if (request->is_pending && request->message.stage == PL_ABANDONED)
        pl_advance_request(queue, request, caller);
    pl_charge(PL_COMMUNICATING, start);
}

bool pl_await_request(pl_queue *queue, pl_request *request, const pl_stop *stop, void *caller) {
    double start = pl_uncharged_clock();
    for (unsigned polls = 1; request->is_pending && !pl_mpi_has_failed(); polls++) {
        pl_stage stage = request->message.stage;
        pl_advance_request(queue, request, caller);
        if (!request->is_pending || request->message.stage != stage) {
            pl_charge(pl_account_for(stage), start);
            continue;
        }
        serve(queue, request, caller);
        if (polls % PL_POLLS_PER_ROUND != 0)
            continue;
        if (pl_stop_requested(stop)) {
            request->was_interrupted = true;
            return false;
        }
        pl_abandon_if_futile(&request->message, true);
        if (request->message.stage != stage)
            pl_charge(pl_account_for(stage), start);
    }
    return true;
}

bool pl_await_meeting(pl_queue *queue, pl_group *group, const pl_stop *stop, void *caller) {
    serve(queue, NULL, caller);
    for (unsigned polls = 1; !pl_have_all_come(group); polls++) {
        if (pl_stop_requested(stop))
            return false;
        if (polls % PL_POLLS_PER_ROUND == 0)
            pl_serve_departures();
        serve(queue, NULL, caller);
    }
    return true;
}

static void abort_unless_deliverable(pl_queue *queue) {
    for (pl_request *self = queue->head.next; self != &queue->head; self = self->next) {
        pl_abandon_if_futile(&self->message, true);
        if (self->message.stage == PL_ABANDONED || self->was_interrupted || pl_mpi_has_failed())
            pl_mpi_abort("it stopped with a message still on its way", 1);
    }
}

/* The receivers may be waiting for this rank instead. A host may yet open another queue, so they
 * are told that the rank has ended only after a while. */
void pl_drain_queue(pl_queue *queue, void *caller) {
    const double seconds_of_grace = 3;
    for (pl_request *self = queue->head.next; self != &queue->head; self = self->next)
        pl_cancel(&self->message);
    for (double deadline = pl_clock() + seconds_of_grace; !pl_is_empty_queue(queue);) {
        if (pl_clock() > deadline) {
            pl_announce_end();
            abort_unless_deliverable(queue);
            if (queue->head.next->message.stage == PL_UNMATCHED)
                pl_nap();
        }
        serve(queue, NULL, caller);
    }
}
