#include "trace/ticks.h"

#include <string.h>

#include "trace/stacks.h"
#include "trace/teams.h"
#include "trace/turns.h"
#include "trace/wrappers.h"

/* A timer on CPU time would only fire at the kernel's own ticks, milliseconds apart. */
bool pl_create_timer(void) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = PL_TICK};
    event._sigev_un._tid = pl_self.slot->thread;
    pl_self.armed = false;
    pl_self.next_tick = pl_self.last_yield = pl_self.burst = 0;
    pl_self.random = (uint64_t)(pl_self.slot - pl_the_board->slots) * 0x9E3779B97F4A7C15U;
    return PL_KERNEL(SYS_timer_create, CLOCK_MONOTONIC, (long)&event, (long)&pl_self.timer) == 0;
}

void pl_stop_timer(void) {
    static const struct itimerspec never;
    PL_KERNEL(SYS_timer_settime, pl_self.timer, 0, (long)&never);
    pl_self.armed = false;
}

void pl_drop_tick(void) {
    static const struct timespec at_once;
    pl_mask tick = PL_SIGNAL_BIT(PL_TICK);
    pl_stop_timer();
    PL_KERNEL(SYS_rt_sigtimedwait, (long)&tick, 0, (long)&at_once, sizeof tick);
}

enum { PAGE = 4096 };

/* An interrupt nearly always lands just after the slow PAUSE instruction of a loop that has one. */
static bool is_pausing(const ucontext_t *context) {
    greg_t next = context->uc_mcontext.gregs[REG_RIP];
    const char *code = pl_pointer(next);
    return next % PAGE >= 2 && next % PAGE < PAGE - 2 &&
           (memcmp(code - 2, "\xF3\x90", 2) == 0 || memcmp(code, "\xF3\x90", 2) == 0);
}

static uint64_t digest(uint64_t sum, const void *bytes, size_t length) {
    for (size_t at = 0; at + sizeof sum <= length; at += sizeof sum) {
        uint64_t word;
        memcpy(&word, (const char *)bytes + at, sizeof word);
        sum = ((sum << 7 | sum >> 57) ^ word) * 0x100000001B3U;
    }
    return sum;
}

/* A loop that changes neither a register nor its locals can only be waiting for another thread. */
static bool stands_still(const ucontext_t *context) {
    enum { LOCALS = 128 };
    const mcontext_t *machine = &context->uc_mcontext;
    greg_t top = machine->gregs[REG_RSP];
    size_t above = (size_t)(PAGE - top % PAGE) % PAGE;
    uint64_t sum = digest(0, machine->gregs, REG_RIP * sizeof(greg_t));
    sum = digest(sum, machine->fpregs->_xmm, sizeof machine->fpregs->_xmm);
    sum = digest(sum, pl_pointer(top - LOCALS), LOCALS + (above < LOCALS ? above : LOCALS));
    bool is_same = sum == pl_self.registers;
    pl_self.registers = sum;
    return is_same;
}

/* The latest clock to which a thread of this process has skipped at a lock. */
static int64_t skipped_to;

/* A thread that says that it waits need not be run all the while: it skips a 32nd of its wait so
 * far. One that only seems to wait skips nothing, so that its time is right either way. */
static void spin(bool may_skip, bool is_same_wait) {
    pl_slot *slot = pl_self.slot;
    pl_needs_short_turns = true;
    if (!slot->spins || !is_same_wait)
        pl_self.spin_start = slot->clock;
    if (!slot->spins)
        pl_report_wait(pl_self.intent.wait == PL_RUNNING ? PL_SPINNING : pl_self.intent.wait);
    slot->spins = true;
    slot->span_cpu = 0;
    pl_self.burst = 0;
    int64_t skip = (slot->clock - pl_self.spin_start) / 32;
    slot->skip_start = slot->clock;
    if (may_skip)
        slot->clock += skip < 2 * PL_MILLISECOND ? skip : 2 * PL_MILLISECOND;
    if (pl_self.intent.wait == PL_AT_LOCK && slot->clock > skipped_to)
        skipped_to = slot->clock;
}

void pl_recall_spinners(void) {
    if (!pl_self.in_program || pl_self.slot->clock >= skipped_to || !pl_enter())
        return;
    pl_board *board = pl_the_board;
    int64_t now = pl_self.slot->clock;
    skipped_to = 0;
    pl_lock_board(board);
    for (pl_slot *slot = board->slots; slot < board->slots + board->slots_used; slot++)
        if (slot->state == PL_SLOT_READY && slot->spins && slot->clock > now)
            slot->clock = slot->skip_start > now ? slot->skip_start : now;
    pl_unlock_board(board);
    pl_take_turn();
    pl_leave();
}

#define BETWEEN_YIELDS (10 * PL_MICROSECOND)

static bool is_between_yields(void) {
    return pl_self.slot->spins && pl_self.slot->cpu - pl_self.last_yield < BETWEEN_YIELDS;
}

static int64_t samples;

/* A thread that frees a lock just after a tick took its turn has only just taken it. If that is
 * common, the lock is taken far more often than turns pass, and most of its queue goes unseen. */
void pl_note_unwrapped_wake(void) {
    enum { ENOUGH = 8 };
    static int64_t just_after_tick;
    if (pl_self.slot->cpu - pl_self.last_sample > 4 * PL_MICROSECOND)
        return;
    pl_self.last_sample = 0;
    if (++just_after_tick >= ENOUGH && just_after_tick * pl_the_board->p > samples &&
        just_after_tick * 16 > samples)
        pl_the_board->loose = true;
}

static void sample(void) {
    samples++;
    pl_self.last_sample = pl_self.slot->cpu;
    pl_stop_spinning();
    pl_capture_stack(&pl_self.sample);
    pl_append_region(&pl_self.sample);
    pl_self.sample_flags = pl_self.intent.flags | (pl_self.locks_held > 0 ? PL_HOLDS_LOCK : 0);
    if (pl_has_tasks && pl_self.intent.region != NULL && (pl_self.intent.flags & PL_IN_RUNTIME))
        pl_self.sample_flags |= PL_IN_TASKS;
    pl_remember_sample();
    pl_report_running();
}

void pl_serve_tick(const ucontext_t *context) {
    /* The timer also runs while the thread does not, and would sample the places where it waits. */
    int64_t early = pl_self.next_tick - pl_self.slot->cpu;
    if (early > PL_SHORTEST_TICK + pl_self.slot->span_cpu / 8 && !pl_self.slot->spins)
        return;
    pl_self.next_tick = 0;
    bool is_in_runtime = pl_is_in_runtime(pl_pointer(context->uc_mcontext.gregs[REG_RIP]));
    bool is_still = !is_between_yields() && stands_still(context);
    /* An alternate signal stack may be too small for the unwinder. */
    bool is_cramped =
        (uintptr_t)context - (uintptr_t)context->uc_stack.ss_sp < context->uc_stack.ss_size;
    /* LLVM's runtime looks for tasks between its pauses, and counts its rounds. */
    if (is_pausing(context) || (is_in_runtime && pl_self.slot->spins))
        spin(true, is_still || is_in_runtime);
    else if (is_still)
        spin(false, true);
    else if (!is_cramped && !is_between_yields() && !pl_is_excused())
        sample();
    pl_take_turn();
}

void pl_serve_yield(const ucontext_t *context) {
    pl_slot *slot = pl_self.slot;
    bool is_in_runtime = pl_self.intent.region != NULL && (pl_self.intent.flags & PL_IN_RUNTIME);
    bool is_still = stands_still(context);
    if (is_in_runtime || slot->cpu - pl_self.last_yield < BETWEEN_YIELDS) {
        spin(true, is_still || is_in_runtime);
        slot->clock += PL_MICROSECOND;
    }
    pl_self.last_yield = slot->cpu;
    pl_take_turn();
}
