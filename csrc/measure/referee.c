#include "measure/referee.h"

#include <limits.h>

#include "base/common.h"

/* A program that has used this much CPU time without starting the library is sampled until it does.
 */
#define LONGEST_LOADING (10 * PL_MILLISECOND)
#define ROLL_CALL (20 * PL_MILLISECOND)

static pl_sampled *sampled_of(pl_referee *self, const pl_slot *slot) {
    return &self->sampled[slot - self->board->slots];
}

static void pass_if_vacant(pl_board *board) {
    if (board->turn == PL_NOBODY || board->slots[board->turn].state != PL_SLOT_READY)
        pl_pass_turn(board);
}

static void count_as_untracked(pl_referee *self, const pl_slot *slot) {
    pl_untracked used = sampled_of(self, slot)->used;
    self->untracked.cpu += used.cpu;
    self->untracked.busy += used.busy;
    self->untracked.busy_here += used.busy_here;
    self->untracked.asleep += used.asleep;
    if (used.cpu >= self->untracked_most) {
        self->untracked_most = used.cpu;
        self->untracked_program = slot->program;
    }
}

static void bury(pl_referee *self, pl_slot *slot) {
    pl_board *board = self->board;
    if (slot->loading) {
        if (slot->state != PL_SLOT_UNTRACKED)
            *sampled_of(self, slot) = (pl_sampled){0};
        count_as_untracked(self, slot);
    } else if (!slot->leaving) { /* it was killed */
        slot->clock = pl_max(slot->clock, pl_present(board));
    }
    pl_remove_slot(board, slot);
    pl_wake_slots(board, slot, PL_KEY_PROCESS, PL_ALL_BITS, INT_MAX, 0);
    /* The kernel has cleared a word for whoever joins the thread. */
    pl_wake_slots(board, slot, PL_KEY_SHARED_FUTEX | slot->exit_word % 4096, PL_ALL_BITS, INT_MAX,
                  0);
    pass_if_vacant(board);
}

static bool is_gone(const pl_slot *slot, pl_task_state task) {
    bool is_whole_process = slot->loading || slot->leaves_with_process;
    return task.state == 'X' || (task.state == 'Z' && (!is_whole_process || task.threads <= 1));
}

/* The thread sets `in_tracer` and then reads its state, so one of the two sees the other. */
static void take_turn_from(pl_referee *self, pl_slot *slot, char state, int64_t now) {
    slot->state = PL_SLOT_AWAY;
    atomic_thread_fence(memory_order_seq_cst);
    if (slot->in_tracer) {
        slot->state = PL_SLOT_READY;
        return;
    }
    slot->away_since = now - pl_min(now - self->last_look, PL_MILLISECOND) / 2;
    slot->away_queued = pl_queued_time(slot->process, slot->thread);
    slot->away_for_disk = state == 'D';
    pl_pass_turn(self->board);
}

static void start_sampling(pl_referee *self, pl_slot *slot, int64_t now) {
    slot->state = PL_SLOT_UNTRACKED;
    self->board->untracked++;
    *sampled_of(self, slot) = (pl_sampled){.last_sample = now, .runnable = 1};
    pl_start_sampling(&self->sampler, slot->process, slot->process_cpu_mark);
    pass_if_vacant(self->board);
}

static void look_at(pl_referee *self, pl_slot *slot, int64_t now) {
    pl_board *board = self->board;
    pl_slot seen = *slot;
    if (seen.state == PL_SLOT_FREE || seen.thread == 0)
        return;
    bool is_whole_process = seen.loading || seen.leaves_with_process;
    pl_task_state task = pl_read_task(seen.process, is_whole_process ? seen.process : seen.thread);
    bool is_blocked = task.state != 'R' && task.state != 'Z';
    bool lacks_library = seen.loading && seen.state == PL_SLOT_READY &&
                         (task.state == 'S' ||
                          pl_process_cpu(seen.process) - seen.process_cpu_mark > LONGEST_LOADING);
    if (task.state == 'R' && !lacks_library)
        return;
    pl_lock_board(board);
    bool is_same = slot->state == seen.state && slot->thread == seen.thread &&
                   slot->loading == seen.loading && slot->cpu_mark == seen.cpu_mark &&
                   slot->leaves_with_process == seen.leaves_with_process;
    bool has_turn = slot->state == PL_SLOT_READY && board->turn == slot - board->slots;
    if (is_same && is_gone(slot, task))
        bury(self, slot);
    else if (is_same && lacks_library)
        start_sampling(self, slot, now);
    else if (is_same && is_blocked && has_turn && !seen.in_tracer)
        take_turn_from(self, slot, task.state, now);
    pl_unlock_board(board);
}

static void advance(pl_referee *self, pl_slot *slot, pl_sample sample, int64_t now) {
    pl_board *board = self->board;
    pl_sampled *sampled = sampled_of(self, slot);
    int64_t runnable = pl_max(1, (sample.runnable + sampled->runnable + 1) / 2);
    int64_t busy = sample.cpu / pl_min(runnable, board->p), asleep = 0;
    /* It may be waiting for a traced thread, whose real time means nothing. */
    if (sample.runnable == 0 && board->turn != PL_NOBODY)
        asleep = pl_max(0, board->now - slot->clock - busy);
    else if (sample.runnable == 0)
        asleep = pl_max(0, now - sampled->last_sample - sample.cpu);
    pl_trace_event event = {.start = slot->clock,
                            .end = slot->clock + busy,
                            .cpu = sample.cpu,
                            .thread = (int)(slot - board->slots),
                            .waker = PL_NOBODY,
                            .stack = {.depth = 1, .frames = {{slot->program, 0, 0}}}};
    if (busy > 0)
        pl_post_event(board, &event);
    event.start = event.end;
    event.activity = PL_ASLEEP;
    if (asleep > 0)
        pl_post_event(board, &event);
    slot->clock += busy + asleep;
    slot->span_start = slot->clock;
    slot->cpu_mark += sample.cpu;
    board->work += sample.cpu;
    sampled->used.cpu += sample.cpu;
    sampled->used.busy += busy;
    sampled->used.busy_here += sample.cpu / pl_min(runnable, pl_min(board->p, self->processors));
    sampled->used.asleep += asleep;
    sampled->runnable = sample.runnable;
    sampled->last_sample = now;
}

/* Sampling may take a tenth of a processor. */
static void sample_untracked(pl_referee *self, int64_t now) {
    pl_board *board = self->board;
    int64_t cpu_before = pl_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    for (pl_slot *slot = board->slots; slot < board->slots + board->slots_used; slot++) {
        if (slot->state != PL_SLOT_UNTRACKED)
            continue;
        pl_sample sample = pl_sample_tree(&self->sampler, board, slot->process);
        pl_lock_board(board);
        if (slot->state == PL_SLOT_UNTRACKED)
            advance(self, slot, sample, now);
        pl_unlock_board(board);
    }
    self->next_sample = now + 10 * (pl_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - cpu_before);
}

bool pl_look_at_threads(pl_referee *self) {
    pl_board *board = self->board;
    int64_t now = pl_nanoseconds(CLOCK_MONOTONIC);
    if (board->untracked > 0 && now >= self->next_sample)
        sample_untracked(self, now);
    /* Only a roll call finds those that were killed while they waited. */
    bool calls_roll = now >= self->next_roll_call;
    if (calls_roll)
        self->next_roll_call = now + ROLL_CALL * (1 + board->slots_used / 8);
    for (int i = 0; i < board->slots_used; i++)
        if (calls_roll || i == board->turn || board->slots[i].loading)
            look_at(self, &board->slots[i], now);
    self->last_look = now;
    int turn = board->turn;
    return turn != PL_NOBODY && board->slots[turn].leaving;
}

void pl_close_board(pl_referee *self) {
    pl_board *board = self->board;
    self->next_roll_call = 0;
    pl_look_at_threads(self);
    pl_lock_board(board);
    board->closed = true;
    for (pl_slot *slot = board->slots; slot < board->slots + board->slots_used; slot++)
        if (slot->state != PL_SLOT_FREE) {
            if (slot->state == PL_SLOT_UNTRACKED)
                count_as_untracked(self, slot);
            pl_remove_slot(board, slot);
            pl_ring_bell(&slot->bell);
        }
    pl_unlock_board(board);
}
