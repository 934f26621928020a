#include "profile/blame.h"

#include "base/common.h"

/* A thread that runs for less has only passed through. */
static const double REAL_WORK = 1e-5;

/* One that runs for less is not a worker, but may be handing out the work. */
static const double LONG_WORK = 5e-4;

/* Shares of a region that are shorter than this differ by the tracer's own noise. */
static const double SHORT_SHARE = 25e-6;

typedef struct {
    double busy, idle;
    int alive, running, working, sleeping, held_up;
    int in_tasks, beside_tasks; /* threads of an OpenMP region that run a task, or its own code */
    const pl_step *meeting;     /* the wait that an imbalance is named after */
    const pl_step *latest_wait;
    const pl_step *first_at_lock;
    const pl_actor *idle_holder; /* of that lock, if it waits for something itself */
} moment;

static bool is_held_up(pl_activity activity) {
    return activity == PL_AT_LOCK || activity == PL_AT_MESSAGE;
}

static bool is_meeting(pl_activity activity) {
    return activity == PL_AT_BARRIER || activity == PL_SPINNING;
}

static bool runs_task(const pl_step *step) {
    unsigned both = PL_IN_TASKS | PL_IN_RUNTIME;
    return step->activity == PL_RUNNING && (step->flags & both) == both;
}

static bool runs_region(const pl_step *step) {
    return (step->activity == PL_RUNNING || step->activity == PL_ASLEEP) && step->is_in_region &&
           !(step->flags & PL_IN_RUNTIME);
}

static int meeting_rank(const pl_step *step) {
    if (is_meeting(step->activity))
        return 3;
    if (step->activity == PL_AT_CONDITION)
        return step->crowd > 1 ? 2 : 1;
    return step->activity == PL_AT_JOIN ? 2 : 0;
}

static void note_wait(moment *now, const pl_step *step) {
    int rank = meeting_rank(step), best = now->meeting == NULL ? 0 : meeting_rank(now->meeting);
    if (rank > best || (rank == best && rank > 0 && step->start > now->meeting->start))
        now->meeting = step;
    if (now->latest_wait == NULL || step->start > now->latest_wait->start)
        now->latest_wait = step;
    if (step->activity == PL_AT_LOCK &&
        (now->first_at_lock == NULL || step->start < now->first_at_lock->start))
        now->first_at_lock = step;
}

/* Workers may share a queue by waiting for it under a lock, as Rust's do. The lock costs nothing.
 */
static const pl_actor *find_idle_holder(const pl_sweep *sweep, const pl_step *first) {
    if (first == NULL || first->waker == PL_NOBODY || first->waker >= sweep->threads)
        return NULL;
    const pl_actor *holder = &sweep->actors[first->waker];
    return holder->step.activity == PL_AT_CONDITION && holder->step.waker != PL_NOBODY ? holder
                                                                                       : NULL;
}

static bool waits_behind_idle_holder(const pl_step *step, const moment *now) {
    return now->idle_holder != NULL && step->activity == PL_AT_LOCK &&
           step->place == now->first_at_lock->place;
}

static moment survey(pl_sweep *sweep) {
    moment now = {0};
    for (pl_actor *actor = sweep->actors; actor < sweep->actors + sweep->threads; actor++) {
        pl_activity activity = actor->step.activity;
        actor->blame = actor->by_peers = actor->by_crowd = 0;
        now.alive += activity != PL_ENDED;
        now.sleeping += activity == PL_ASLEEP;
        now.held_up += is_held_up(activity);
        now.in_tasks += runs_task(&actor->step);
        now.beside_tasks += runs_region(&actor->step);
        if (activity == PL_RUNNING) {
            now.running++;
            now.working += actor->worked >= LONG_WORK;
            now.busy += actor->step.rate;
        } else if (activity != PL_ENDED) {
            note_wait(&now, &actor->step);
        }
    }
    for (pl_actor *actor = sweep->actors; actor < sweep->actors + sweep->threads; actor++)
        actor->most_working = (int)pl_max(actor->most_working, now.working);
    now.idle_holder = find_idle_holder(sweep, now.first_at_lock);
    now.idle = pl_larger(0, sweep->p - now.busy);
    return now;
}

static bool is_active(pl_activity activity) {
    return activity == PL_RUNNING || activity == PL_ASLEEP || is_held_up(activity);
}

/* Returns whether the chain of wakers leads to an active thread. */
static bool blame_waker(pl_sweep *sweep, const pl_actor *waiter, const moment *now) {
    const pl_actor *link = waiter;
    for (int length = 0; length < now->alive && link->step.waker != PL_NOBODY; length++) {
        pl_actor *waker = &sweep->actors[link->step.waker];
        if (link->step.waker >= sweep->threads || waker->step.activity == PL_ENDED)
            return false;
        bool is_peer = waiter->function == waker->function;
        if (is_active(waker->step.activity)) {
            waker->blame++;
            bool is_crowd = 2 * waiter->step.crowd >= now->alive - 1 && waiter->step.crowd > 1;
            waker->by_crowd += is_crowd;
            waker->by_peers += is_peer && !is_crowd;
            return true;
        }
        if (!is_peer && length > 0 && waker->step.activity != PL_AT_CONDITION)
            return false;
        link = waker;
    }
    return false;
}

/* The thread that makes the tasks is what keeps the others short of them. */
static bool has_maker_of_tasks(const moment *now) {
    return now->in_tasks > 0 && now->beside_tasks == 1;
}

static bool shares_rest(const pl_step *step, const moment *now) {
    if (is_held_up(step->activity))
        return !waits_behind_idle_holder(step, now);
    if (has_maker_of_tasks(now))
        return runs_region(step);
    return step->activity == (now->running + now->held_up > 0 ? PL_RUNNING : PL_ASLEEP);
}

/* Leaves each thread's share of the idle processors in its `blame`. */
static void share_blame(pl_sweep *sweep, const moment *now) {
    pl_actor *end = sweep->actors + sweep->threads;
    double named = 0;
    int sharers = 0;
    for (pl_actor *actor = sweep->actors; actor < end; actor++) {
        sharers += shares_rest(&actor->step, now);
        if (waits_behind_idle_holder(&actor->step, now)) {
            named += blame_waker(sweep, now->idle_holder, now);
        } else if (is_held_up(actor->step.activity)) {
            actor->blame++;
            named++;
        } else if (actor->step.activity == PL_AT_CONDITION) {
            named += blame_waker(sweep, actor, now);
        }
    }
    double rest = pl_larger(0, now->idle - named),
           scale = now->idle / pl_larger(named + rest, 1e-9);
    for (pl_actor *actor = sweep->actors; actor < end; actor++) {
        if (shares_rest(&actor->step, now))
            actor->blame += rest / sharers;
        actor->blame *= scale;
    }
}

static bool has_had_company(const pl_sweep *sweep, const pl_actor *actor) {
    const pl_last_run *last = &sweep->last_runs[actor->function];
    double other = last->thread == actor->step.thread ? last->other_time : last->time;
    /* Ranks that only pass through `main` on their way to a broadcast are no company. */
    double company = last->thread == actor->step.thread ? 0 : last->worked;
    return other > actor->episode && 100 * pl_larger(company, actor->company) >= actor->worked;
}

static bool has_short_share(const pl_actor *actor, const moment *now) {
    return actor->step.is_in_region && actor->step.activity == PL_RUNNING &&
           actor->worked < SHORT_SHARE && now->meeting != NULL &&
           now->meeting->activity == PL_AT_BARRIER;
}

static int account_of(pl_sweep *sweep, const pl_actor *actor, const moment *now) {
    const pl_step *step = &actor->step;
    pl_loss_cause cause = PL_LOSS_SERIAL;
    if (step->activity == PL_AT_LOCK)
        cause = PL_LOSS_LOCK;
    else if (step->activity == PL_AT_MESSAGE)
        cause = PL_LOSS_COMMUNICATION;
    else if (step->activity == PL_RUNNING && step->is_overhead)
        cause = PL_LOSS_OVERHEAD;
    else if (has_maker_of_tasks(now) && runs_region(step))
        cause = PL_LOSS_SERIAL;
    else if ((step->flags & PL_IN_TASKS) || actor->by_peers > actor->by_crowd + now->idle / 8)
        cause = PL_LOSS_DEPENDENCIES;
    else if (!(step->flags & PL_IN_SINGLE) && has_short_share(actor, now))
        return pl_account_of(&sweep->ledger, PL_LOSS_OVERHEAD, now->meeting->place);
    else if (!(step->flags & PL_IN_SINGLE) && now->meeting != NULL &&
             has_had_company(sweep, actor) &&
             (now->running < actor->most_working || is_meeting(now->meeting->activity)))
        return pl_account_of(&sweep->ledger, PL_LOSS_IMBALANCE, now->meeting->place);
    return pl_account_of(&sweep->ledger, cause, step->place);
}

/* With nobody active, the program waits for a wake-up to take effect, or for the outside world. */
static int account_of_silence(pl_sweep *sweep, const moment *now) {
    const pl_step *wait = now->latest_wait;
    if (wait == NULL)
        return pl_account_of(&sweep->ledger, PL_LOSS_SERIAL, PL_UNKNOWN_PLACE);
    bool is_outside = wait->waker == PL_NOBODY && !is_meeting(wait->activity);
    return pl_account_of(&sweep->ledger, is_outside ? PL_LOSS_SERIAL : PL_LOSS_OVERHEAD,
                         wait->place);
}

/* Books the losses of a stretch of time, and returns the account of the largest. */
static int book_losses(pl_sweep *sweep, const moment *now, double length) {
    pl_ledger *ledger = &sweep->ledger;
    if (now->running + now->held_up + now->sleeping == 0) {
        int account = account_of_silence(sweep, now);
        ledger->losses[account].lost += now->idle * length;
        return account;
    }
    int largest = pl_account_of(ledger, PL_NO_LOSS, PL_UNKNOWN_PLACE);
    double most = 0.5; /* of a processor */
    sweep->bookings++;
    for (pl_actor *actor = sweep->actors; actor < sweep->actors + sweep->threads; actor++) {
        double lost = actor->blame;
        if (actor->step.activity == PL_RUNNING && actor->step.is_overhead)
            lost += actor->step.rate;
        if (lost == 0)
            continue;
        int account = account_of(sweep, actor, now);
        pl_place_loss *loss = &ledger->losses[account];
        loss->lost += lost * length;
        loss->rate = (loss->booking == sweep->bookings ? loss->rate : 0) + lost;
        loss->booking = sweep->bookings;
        /* A lock that has a queue sets the pace, whatever else runs. */
        double weight = loss->cause == PL_LOSS_LOCK ? 2 * loss->rate : loss->rate;
        if (weight > most) {
            most = weight;
            largest = account;
        }
    }
    return largest;
}

static double pace_of(const pl_actor *actor, pl_loss_cause cause) {
    const pl_step *step = &actor->step;
    if (step->activity != PL_RUNNING && step->activity != PL_ASLEEP)
        return 0;
    if (cause == PL_NO_LOSS)
        return step->rate;
    return cause == PL_LOSS_LOCK ? (step->flags & PL_HOLDS_LOCK) != 0 : actor->blame;
}

static void book_phase(pl_sweep *sweep, const moment *now, int account, double length) {
    pl_phase *phase = &sweep->ledger.phases[account];
    phase->time += length;
    phase->work += now->busy * length;
    const pl_actor *end = sweep->actors + sweep->threads;
    double all_paces = 0, width = pl_larger(now->alive, now->busy);
    for (const pl_actor *actor = sweep->actors; actor < end; actor++) {
        all_paces += pace_of(actor, phase->cause);
        if (actor->step.activity == PL_RUNNING) /* those who have ended could have gone on */
            width = pl_larger(width, actor->most_working);
    }
    phase->width += pl_smaller(sweep->p, width) * length;
    if (now->running + now->held_up + now->sleeping == 0)
        pl_add_part(&sweep->ledger, (pl_phase_part){account, phase->place, 0, length, PL_NO_CALL});
    for (const pl_actor *actor = sweep->actors; actor < end; actor++) {
        double pace = pace_of(actor, phase->cause), work = actor->step.rate * length;
        sweep->overhead += actor->step.is_overhead ? work : 0;
        double critical = pace > 0 ? length * pace / all_paces : 0;
        if (work > 0 || critical > 0)
            pl_add_part(&sweep->ledger, (pl_phase_part){account, actor->step.place, work, critical,
                                                        actor->step.calls});
    }
}

static void note_work(pl_sweep *sweep, pl_actor *actor, const pl_step *step) {
    actor->function = sweep->places[step->place].function;
    actor->worked += step->end - step->start;
    pl_last_run *last = &sweep->last_runs[actor->function];
    if (last->thread != step->thread && last->time > actor->episode)
        actor->company = pl_larger(actor->company, last->worked);
    if (last->thread != step->thread)
        last->other_time = last->time;
    last->worked = actor->worked;
    last->thread = step->thread;
    last->time = step->end;
}

static void begin_episode(pl_actor *actor, double start) {
    actor->episode = start;
    actor->worked = actor->company = 0;
    actor->most_working = 0;
}

static void change_activity(pl_sweep *sweep, const pl_step *step) {
    while (sweep->threads <= step->thread)
        sweep->actors[sweep->threads++].step = (pl_step){.activity = PL_ENDED, .waker = PL_NOBODY};
    pl_actor *actor = &sweep->actors[step->thread];
    pl_step before = actor->step;
    if (!is_active(before.activity)) {
        begin_episode(actor, step->start);
        /* The last to come to a barrier does not wait, but passes it all the same. */
        if (before.waker != PL_NOBODY && (is_meeting(before.activity) || before.crowd > 1))
            begin_episode(&sweep->actors[before.waker], step->start);
    }
    if (step->activity == PL_RUNNING && step->end - step->start >= REAL_WORK && !step->is_overhead)
        note_work(sweep, actor, step);
    actor->step = *step;
}

void pl_take_step(pl_sweep *sweep, const pl_step *step) {
    if (step->start > sweep->now) {
        double length = step->start - sweep->now;
        moment now = survey(sweep);
        share_blame(sweep, &now);
        book_phase(sweep, &now, book_losses(sweep, &now, length), length);
        sweep->now = step->start;
    }
    change_activity(sweep, step);
}
