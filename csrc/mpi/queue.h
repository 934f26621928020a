/* Messages that have been started, and the waits during which they go on. A peer may be blocked on
 * any of them, so every wait serves them all. A wait also ends when MPI has failed. */
#ifndef PL_MPI_QUEUE_H
#define PL_MPI_QUEUE_H

#include "mpi/message.h"

typedef struct pl_request {
    struct pl_request *previous, *next; /* in the queue's ring */
    bool is_pending;
    bool was_interrupted; /* in a wait for it */
    pl_message message;
} pl_request;

/* The two functions get the `caller` that each function below takes. They may leave by longjmp. */
typedef struct {
    void *(*find_room)(void *caller, pl_request *receive); /* for what its envelope announces */
    void (*release)(void *caller, pl_request *request);    /* MPI is done with its memory */
    pl_request head;                                       /* of the ring; it is never posted */
    double test_time;
    int tests_in_a_row;
} pl_queue;

static inline bool pl_is_empty_queue(const pl_queue *queue) {
    return queue->head.next == &queue->head;
}

bool pl_has_requests_in(const pl_queue *queue, const pl_group *group);

/* Makes the request pending. Its message is posted before the queue is served again. */
void pl_enqueue(pl_queue *queue, pl_request *request);

/* One poll of a pending request. */
void pl_advance_request(pl_queue *queue, pl_request *request, void *caller);

/* Polls the oldest requests, up to the first that stays pending. */
void pl_drop_finished_requests(pl_queue *queue, void *caller);

/* Serves the queue once, for a caller that asks after this request. */
void pl_test_request(pl_queue *queue, pl_request *request, void *caller);

/* Each returns false if it was stopped. */
bool pl_await_request(pl_queue *queue, pl_request *request, const pl_stop *stop, void *caller);
bool pl_await_meeting(pl_queue *queue, pl_group *group, const pl_stop *stop, void *caller);

/* Withdraws the receives, and waits for the sends. One that nobody will receive ends the job. */
void pl_drain_queue(pl_queue *queue, void *caller);

#endif
