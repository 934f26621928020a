#include "profile/window.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"

enum { EVENTS = 1 << 16, ENTRIES = 2 * EVENTS };

typedef struct {
    pl_step step;
    int woken_by, woken_with; /* of the wait before it */
    int64_t serial;
} entry;

/* Threads leave a barrier together, and a lock one by one. */
enum { RECENT_SPINS = 16 };
typedef struct {
    double ends[RECENT_SPINS];
    unsigned count;
    int64_t one_by_one; /* less the times that they left together */
} spin_record;

/* Of one thread. Its being woken with a crowd counts only once it has gone back to work. */
typedef struct {
    pl_step *previous, *wait;
    int crowd;
    double worked;
} history;

struct pl_window {
    pl_places_seen *places;
    pl_sweep *sweep;
    pl_running_spans *timeline;
    pl_stop stop;
    int event_count, entry_count;
    int64_t serial;
    int64_t latest_start[PL_MOST_THREADS];
    history histories[PL_MOST_THREADS];
    spin_record spins[PL_MOST_PLACES];
    pl_trace_event events[EVENTS];
    entry entries[ENTRIES];
};

pl_window *pl_new_window(pl_arena *arena, pl_places_seen *places, pl_sweep *sweep,
                         pl_running_spans *timeline, pl_stop stop) {
    pl_window *self = PL_TAKE(arena, 1, pl_window);
    if (arena->failed)
        return NULL;
    self->places = places;
    self->sweep = sweep;
    self->timeline = timeline;
    self->stop = stop;
    return self;
}

static void add_entry(pl_window *self, const pl_board *board, const pl_trace_event *event) {
    bool runs = event->activity == PL_RUNNING;
    bool waits = !runs && event->activity != PL_ASLEEP;
    int64_t start = pl_max(event->start, self->latest_start[event->thread]);
    self->latest_start[event->thread] = start;
    pl_step step = {.start = 1e-9 * (double)start,
                    .end = 1e-9 * (double)pl_max(start, event->end),
                    .thread = event->thread,
                    .place = pl_place_of(self->places, board, event),
                    .calls = waits ? PL_NO_CALL : pl_calls_of(self->places, board, &event->stack),
                    .activity = event->activity,
                    .flags = event->flags,
                    .is_overhead = runs && pl_is_overhead(board, event),
                    .is_in_region = event->stack.ends_in_region,
                    .waker = PL_NOBODY};
    if (runs && event->end > event->start)
        step.rate = (double)event->cpu / (double)(event->end - event->start);
    self->entries[self->entry_count++] = (entry){step, event->waker, event->crowd, self->serial++};
}

static int compare_entries(const void *first, const void *second) {
    const entry *a = first, *b = second;
    if (a->step.start != b->step.start)
        return a->step.start < b->step.start ? -1 : 1;
    return a->serial < b->serial ? -1 : 1;
}

/* A loop that spins spans several lines, so they are judged together. */
static spin_record *spins_at(pl_window *self, int place) {
    return &self->spins[self->places->places[place].function];
}

/* A spinning thread notices its release up to a 32nd of its wait late. A short spin tells nothing:
 * it may only have been cut by a tick that missed the loop's PAUSE. */
static void note_spin(spin_record *record, double start, double end) {
    if (end - start < 1e-3)
        return;
    double just_before = end - 3e-4 - (end - start) / 16;
    bool left_earlier = false, left_too = false;
    for (const double *other = record->ends; other < record->ends + RECENT_SPINS; other++) {
        left_earlier |= *other > start && *other < just_before;
        left_too |= *other > start;
    }
    if (left_too)
        record->one_by_one += left_earlier ? 1 : -1;
    record->ends[record->count++ % RECENT_SPINS] = end;
}

static void learn_from(pl_window *self, entry *next) {
    history *past = &self->histories[next->step.thread];
    pl_step *previous = past->previous;
    past->previous = &next->step;
    if (previous != NULL && previous->activity != PL_RUNNING && previous->activity != PL_ENDED) {
        previous->waker = next->woken_by;
        if (previous->activity == PL_SPINNING && next->step.end > next->step.start)
            note_spin(spins_at(self, previous->place), previous->start, next->step.start);
        if (previous->activity != PL_AT_LOCK)
            *past = (history){&next->step, previous, next->woken_with, 0};
    }
    past->worked += next->step.end - next->step.start;
    if (past->wait != NULL && past->worked > 1e-4)
        past->wait->crowd = past->crowd;
}

static void add_hindsight(pl_window *self) {
    memset(self->histories, 0, sizeof self->histories);
    for (int i = 0; i < self->sweep->threads; i++)
        self->histories[i].previous = &self->sweep->actors[i].step;
    for (int i = 0; i < self->entry_count; i++)
        learn_from(self, &self->entries[i]);
}

static void flush(pl_window *self, const pl_board *board, int kept) {
    for (int i = 0; i < self->event_count; i++)
        pl_note_stack(self->places, board, &self->events[i].stack);
    pl_look_up_stacks(self->places, board, self->stop);
    /* A region's workers may be sampled before the thread that opened it. */
    for (int i = self->event_count - 1; i >= 0; i--)
        if (self->events[i].stack.ends_in_region)
            pl_calls_of(self->places, board, &self->events[i].stack);
    for (int i = 0; i < self->event_count; i++)
        if (self->events[i].activity == PL_RUNNING)
            pl_note_callers(self->places, board, &self->events[i]);
    for (int i = 0; i < self->event_count; i++)
        add_entry(self, board, &self->events[i]);
    self->event_count = 0;
    pl_make_room(self->places);
    qsort(self->entries, (size_t)self->entry_count, sizeof(entry), compare_entries);
    add_hindsight(self);
    int taken = self->entry_count - kept;
    for (int i = 0; i < taken; i++) {
        pl_step step = self->entries[i].step;
        if (step.activity == PL_SPINNING && spins_at(self, step.place)->one_by_one > 0)
            step.activity = PL_AT_LOCK;
        pl_take_step(self->sweep, &step);
        if (step.activity == PL_RUNNING && step.end > step.start)
            pl_add_running(self->timeline, step.thread, step.place, step.start, step.end);
    }
    memmove(self->entries, self->entries + taken, (size_t)kept * sizeof(entry));
    self->entry_count = kept;
}

/* The program could have written anything over the board. */
static bool is_sound(const pl_trace_event *event) {
    return event->thread >= 0 && event->thread < PL_MOST_THREADS && event->waker >= PL_NOBODY &&
           event->waker < PL_MOST_THREADS && event->stack.depth >= 0 &&
           event->stack.depth <= PL_MOST_FRAMES;
}

void pl_consume_event(void *window, const pl_board *board, const pl_trace_event *event) {
    pl_window *self = window;
    if (event == NULL) {
        flush(self, board, 0);
        return;
    }
    self->events[self->event_count] = *event;
    self->event_count += is_sound(&self->events[self->event_count]);
    if (self->event_count == EVENTS)
        flush(self, board, EVENTS);
}
