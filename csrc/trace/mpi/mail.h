/* The memory that the ranks of a job share. The data go through MPI as always. Beside each message
 * goes a stamp with its virtual times, and for each collective there is a meeting.
 *
 * All functions take the board's lock themselves. Those that change something need the turn. */
#ifndef PL_TRACE_MPI_MAIL_H
#define PL_TRACE_MPI_MAIL_H

#include "trace/mpi/library.h"

#define PL_MAIL_VARIABLE "PARLAB_TRACE_MAIL" /* the path of the memory */

/* `source` is a rank of the communicator. It and the tag may be PL_ANY in a receive. */
typedef struct {
    uint64_t context;
    int source, tag;
} pl_envelope;

typedef struct {
    pl_envelope envelope;
    int sender;          /* in the world */
    bool awaits_receive; /* it does not leave before the receive is posted */
    int64_t sent, cost, arrival;
} pl_stamp;

/* Returns a file of empty mail, or -1. */
int pl_create_mail(void);
bool pl_open_mail(int file);

/* Whether a rank has ever joined this job's mail. */
void pl_register_rank(void);
bool pl_has_ranks(void);

/* What a rank waits for, whatever the call. */
uint64_t pl_key_of_rank(int rank);

/* A rank takes in one message at a time, each for `link_time`. False if its mailbox is full. */
bool pl_post_stamp(int receiver, pl_stamp stamp, int64_t link_time);

/* The oldest stamp that matches. */
bool pl_find_stamp(int receiver, pl_envelope wanted, pl_stamp *found);
bool pl_take_stamp(int receiver, pl_envelope wanted, pl_stamp *found);

void pl_post_receive(int receiver, pl_envelope wanted);
void pl_withdraw_receive(int receiver, pl_envelope wanted);

/* Whether the receiver has asked for such a message, or has got it already. */
bool pl_is_expected(int receiver, pl_envelope envelope);

typedef struct {
    uint64_t context, number;
    int size, arrived, departed;
    bool has_root;
    int64_t root_time, latest;
    double bytes; /* the most that a member gives */
    uint64_t members[PL_MOST_RANKS / 64];
} pl_meeting;

bool pl_has_room_to_join(uint64_t context, int rank);

/* Joins the oldest meeting that still lacks this rank, or opens one. There must be room. */
pl_meeting *pl_join_meeting(const pl_communicator *group, uint64_t context, bool is_root,
                            double bytes);
pl_meeting pl_look_at_meeting(const pl_meeting *meeting);
void pl_leave_meeting(pl_meeting *meeting);

#endif
