/* A rank's sends, receives and collectives in virtual time.
 *
 * A wait has two parts. The rank first blocks until the mail says that its peers have done their
 * share, which is an imbalance. Then it lets MPI really finish, while its clock stands still and
 * others have the turn. Last, it is charged what the network says, which is communication. So MPI
 * alone decides what is received, and its polling costs nothing.
 *
 * All of this is called in the tracer, with the turn. */
#ifndef PL_TRACE_MPI_OPERATIONS_H
#define PL_TRACE_MPI_OPERATIONS_H

#include "trace/mpi/mail.h"

typedef enum {
    PL_IDLE,    /* a null or inactive request */
    PL_UNTIMED, /* one that only MPI knows about */
    PL_SEND,
    PL_RECEIVE,
    PL_PROBE,
    PL_COLLECTIVE,
} pl_operation_kind;

/* A standard send waits for its receive only if it is long. */
typedef enum { PL_STANDARD, PL_SYNCHRONOUS, PL_BUFFERED } pl_send_mode;

typedef enum { PL_FOR_ALL, PL_FOR_ROOT, PL_FOR_NOBODY } pl_awaited;

typedef struct {
    pl_operation_kind kind;
    long request; /* 0 for a probe or a blocking collective */
    int64_t start;

    pl_envelope envelope; /* once a receive is done, `matched` has no wildcards */
    pl_envelope matched;
    long comm;
    int receiver; /* in the world */
    double bytes;
    bool awaits_receive;
    int64_t link_free;

    pl_meeting *meeting;
    pl_awaited awaited;
    const char *law; /* as in network:collective */
} pl_operation;

/* After MPI_Init. `function` is one of the library's. */
bool pl_join_job(const void *function);

/* Makes the launcher doubt the trace. */
void pl_note_untimed(void);

/* Between these, other threads run, and this one's clock stands still. */
void pl_step_aside(void);
void pl_step_back(void);

/* These take MPI's own arguments, and change nothing. */
pl_operation pl_send_of(long count, long type, long to, long tag, long comm, pl_send_mode mode);
pl_operation pl_receive_of(pl_operation_kind kind, long from, long tag, long comm);

/* For a send or a receive, before MPI is told. */
void pl_start(pl_operation *operation);

pl_operation pl_start_collective(long comm, const char *law, pl_awaited awaited, bool is_root,
                                 double bytes, bool is_blocking);

/* Asks MPI, and lets it make progress. */
bool pl_is_done(pl_operation *operation);

/* Until one of them is done, or for a blocking collective, until MPI can be called. */
void pl_await_any(pl_operation *operations, int count);

/* A rank that only asks again and again whether something has come is waiting, and not working. */
void pl_take_mpi_turn(bool is_poll);
void pl_note_vain_poll(void);

/* Passes the time that it takes, and clears it from the mail. A probe leaves its message there. */
void pl_finish(const pl_operation *operation);

/* Clears it from the mail without waiting. */
void pl_abandon(const pl_operation *operation);

#endif
