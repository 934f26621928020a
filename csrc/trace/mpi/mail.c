#include "trace/mpi/mail.h"

#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "trace/turns.h"

enum { MOST_STAMPS = 8192, MOST_RECEIVES = 2048, MOST_MEETINGS = 2048 };

/* Only the pages that are used take memory. */
typedef struct {
    int stamp_count, receive_count;
    int64_t link_free;
    pl_stamp stamps[MOST_STAMPS];
    pl_envelope receives[MOST_RECEIVES];
} mailbox;

static struct {
    bool has_ranks;
    uint64_t meetings_opened;
    int meetings_used;
    pl_meeting meetings[MOST_MEETINGS]; /* a free one has a size of 0 */
    mailbox boxes[PL_MOST_RANKS];
} * mail;

int pl_create_mail(void) {
    int file = memfd_create("parlab mail", MFD_CLOEXEC);
    if (file >= 0 && ftruncate(file, sizeof *mail) != 0) {
        close(file);
        return -1;
    }
    return file;
}

bool pl_open_mail(int file) {
    void *address = mmap(NULL, sizeof *mail, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (address != MAP_FAILED)
        mail = address;
    return address != MAP_FAILED;
}

void pl_register_rank(void) {
    mail->has_ranks = true;
}

bool pl_has_ranks(void) {
    return mail != NULL && mail->has_ranks;
}

uint64_t pl_key_of_rank(int rank) {
    return PL_KEY_MESSAGE | (uint64_t)rank;
}

static void wake_rank(int rank) {
    pl_wake(pl_key_of_rank(rank), PL_ALL_BITS, INT_MAX, 0);
}

static bool matches(pl_envelope wanted, pl_envelope given) {
    return wanted.context == given.context &&
           (wanted.source == PL_ANY || wanted.source == given.source) &&
           (wanted.tag == PL_ANY || wanted.tag == given.tag);
}

bool pl_post_stamp(int receiver, pl_stamp stamp, int64_t link_time) {
    mailbox *box = &mail->boxes[receiver];
    pl_lock_board(pl_the_board);
    box->link_free = (box->link_free > stamp.sent ? box->link_free : stamp.sent) + link_time;
    if (link_time > 0 && stamp.arrival < box->link_free)
        stamp.arrival = box->link_free;
    bool has_room = box->stamp_count < MOST_STAMPS;
    if (has_room)
        box->stamps[box->stamp_count++] = stamp;
    pl_unlock_board(pl_the_board);
    wake_rank(receiver);
    return has_room;
}

static pl_stamp *first_stamp(mailbox *box, pl_envelope wanted) {
    for (pl_stamp *stamp = box->stamps; stamp < box->stamps + box->stamp_count; stamp++)
        if (matches(wanted, stamp->envelope))
            return stamp;
    return NULL;
}

bool pl_find_stamp(int receiver, pl_envelope wanted, pl_stamp *found) {
    pl_lock_board(pl_the_board);
    const pl_stamp *stamp = first_stamp(&mail->boxes[receiver], wanted);
    if (stamp != NULL)
        *found = *stamp;
    pl_unlock_board(pl_the_board);
    return stamp != NULL;
}

bool pl_take_stamp(int receiver, pl_envelope wanted, pl_stamp *found) {
    mailbox *box = &mail->boxes[receiver];
    pl_lock_board(pl_the_board);
    pl_stamp *stamp = first_stamp(box, wanted);
    if (stamp != NULL) {
        *found = *stamp;
        box->stamp_count--;
        memmove(stamp, stamp + 1, (size_t)(box->stamps + box->stamp_count - stamp) * sizeof *stamp);
    }
    pl_unlock_board(pl_the_board);
    if (stamp != NULL && found->awaits_receive)
        wake_rank(found->sender);
    return stamp != NULL;
}

void pl_post_receive(int receiver, pl_envelope wanted) {
    mailbox *box = &mail->boxes[receiver];
    pl_lock_board(pl_the_board);
    if (box->receive_count < MOST_RECEIVES)
        box->receives[box->receive_count++] = wanted;
    for (const pl_stamp *stamp = box->stamps; stamp < box->stamps + box->stamp_count; stamp++)
        if (stamp->awaits_receive && matches(wanted, stamp->envelope))
            pl_wake_slots(pl_the_board, pl_self.slot, pl_key_of_rank(stamp->sender), PL_ALL_BITS,
                          INT_MAX, 0);
    pl_unlock_board(pl_the_board);
}

void pl_withdraw_receive(int receiver, pl_envelope wanted) {
    mailbox *box = &mail->boxes[receiver];
    pl_lock_board(pl_the_board);
    for (int i = 0; i < box->receive_count; i++)
        if (memcmp(&box->receives[i], &wanted, sizeof wanted) == 0) {
            box->receives[i] = box->receives[--box->receive_count];
            break;
        }
    pl_unlock_board(pl_the_board);
}

bool pl_is_expected(int receiver, pl_envelope envelope) {
    mailbox *box = &mail->boxes[receiver];
    pl_lock_board(pl_the_board);
    bool is_expected = first_stamp(box, envelope) == NULL;
    for (int i = 0; i < box->receive_count && !is_expected; i++)
        is_expected = matches(box->receives[i], envelope);
    pl_unlock_board(pl_the_board);
    return is_expected;
}

static bool is_member(const pl_meeting *meeting, int rank) {
    return (meeting->members[rank / 64] >> rank % 64 & 1) != 0;
}

/* The one to join, or else a free one, or else NULL. */
static pl_meeting *next_meeting(uint64_t context, int rank) {
    pl_meeting *end = mail->meetings + mail->meetings_used;
    pl_meeting *oldest = NULL, *vacant = mail->meetings_used < MOST_MEETINGS ? end : NULL;
    for (pl_meeting *meeting = mail->meetings; meeting < end; meeting++) {
        if (meeting->size == 0)
            vacant = meeting;
        else if (meeting->context == context && !is_member(meeting, rank) &&
                 (oldest == NULL || meeting->number < oldest->number))
            oldest = meeting;
    }
    return oldest != NULL ? oldest : vacant;
}

bool pl_has_room_to_join(uint64_t context, int rank) {
    pl_lock_board(pl_the_board);
    bool has_room = next_meeting(context, rank) != NULL;
    pl_unlock_board(pl_the_board);
    return has_room;
}

pl_meeting *pl_join_meeting(const pl_communicator *group, uint64_t context, bool is_root,
                            double bytes) {
    int64_t now = pl_self.slot->clock;
    pl_lock_board(pl_the_board);
    pl_meeting *meeting = next_meeting(context, group->rank);
    if (meeting == mail->meetings + mail->meetings_used)
        mail->meetings_used++;
    if (meeting->size == 0)
        *meeting = (pl_meeting){context, mail->meetings_opened++, .size = group->size};
    meeting->members[group->rank / 64] |= UINT64_C(1) << group->rank % 64;
    meeting->arrived++;
    if (now > meeting->latest)
        meeting->latest = now;
    if (bytes > meeting->bytes)
        meeting->bytes = bytes;
    if (is_root) {
        meeting->has_root = true;
        meeting->root_time = now;
    }
    bool ends_waits = is_root || meeting->arrived == meeting->size;
    pl_unlock_board(pl_the_board);
    for (int i = 0; i < group->size && ends_waits; i++)
        wake_rank(group->in_world[i]);
    return meeting;
}

pl_meeting pl_look_at_meeting(const pl_meeting *meeting) {
    pl_lock_board(pl_the_board);
    pl_meeting copy = *meeting;
    pl_unlock_board(pl_the_board);
    return copy;
}

void pl_leave_meeting(pl_meeting *meeting) {
    pl_lock_board(pl_the_board);
    if (++meeting->departed == meeting->size)
        meeting->size = 0;
    pl_unlock_board(pl_the_board);
}
