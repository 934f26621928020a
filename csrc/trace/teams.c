#include "trace/teams.h"

#include "trace/stacks.h"
#include "trace/turns.h"

/* Anything longer is the program's own, such as the reduction of an array. */
#define MOST_EXCUSED (20 * PL_MICROSECOND)

typedef struct {
    const void *body;
    pl_stack sample;
} region_sample;

/* Only the thread with the turn comes here, so the table needs no lock. */
static region_sample *entry_of(const void *body) {
    enum { ENTRIES = 251 };
    static region_sample entries[ENTRIES];
    return &entries[(uintptr_t)body / 16 % ENTRIES];
}

void pl_reach_barrier(void) {
    pl_excuse_barrier(); /* LLVM's barriers call each other */
    if (!pl_enter())
        return;
    pl_self.is_at_barrier = true;
    pl_self.cpu_at_barrier = pl_self.slot->cpu;
    pl_self.next_item_in_turn = 0;
    pl_excuse_barrier();
    pl_leave();
}

/* Tasks run inside barriers. */
void pl_excuse_barrier(void) {
    if (pl_self.is_at_barrier && !pl_has_tasks)
        pl_self.debt = MOST_EXCUSED;
}

bool pl_is_excused(void) {
    return pl_self.is_at_barrier && !pl_has_tasks && pl_self.slot->cpu == pl_self.cpu_at_barrier;
}

static bool enter_past_barrier(void) {
    pl_excuse_barrier();
    pl_self.is_at_barrier = false;
    return pl_enter();
}

void pl_pass_barrier(void) {
    if (enter_past_barrier())
        pl_leave();
}

void pl_remember_sample(void) {
    const void *body = pl_self.intent.region;
    if (body != NULL && pl_self.intent.flags == 0)
        *entry_of(body) = (region_sample){body, pl_self.sample};
}

static void end_span(void) {
    pl_stop_spinning();
    if (pl_self.slot->span_cpu > 0)
        pl_report_running();
}

void pl_pass_into_region(const void *body) {
    bool is_traced = enter_past_barrier();
    if (is_traced)
        end_span();
    pl_self.intent = (pl_intent){PL_RUNNING, 0, body, false};
    if (!is_traced)
        return;
    const region_sample *last = entry_of(body);
    pl_self.sample_flags = 0;
    if (last->body == body) {
        pl_self.sample = last->sample;
    } else {
        pl_self.sample.depth = 0;
        pl_append_region(&pl_self.sample);
    }
    pl_leave();
}

void pl_pass_out_of_region(const pl_stack *sample, unsigned flags) {
    if (!enter_past_barrier())
        return;
    end_span();
    pl_self.sample = *sample;
    pl_self.sample_flags = flags;
    pl_leave();
}
