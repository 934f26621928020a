#include "profile/ledger.h"

#include <stdlib.h>

#include "base/common.h"

enum { MOST_ACCOUNTS = 8 * PL_MOST_PLACES, MOST_PARTS = 1 << 18 };

pl_ledger pl_new_ledger(pl_arena *arena) {
    return (pl_ledger){pl_new_index(arena, MOST_ACCOUNTS), pl_new_index(arena, MOST_PARTS),
                       PL_TAKE(arena, MOST_ACCOUNTS, pl_place_loss),
                       PL_TAKE(arena, MOST_ACCOUNTS, pl_phase),
                       PL_TAKE(arena, MOST_PARTS, pl_phase_part)};
}

int pl_account_of(pl_ledger *ledger, pl_loss_cause cause, int place) {
    int account = pl_add_key(&ledger->loss_keys, pl_pair(cause, (uint32_t)place));
    ledger->losses[account].cause = ledger->phases[account].cause = cause;
    ledger->losses[account].place = ledger->phases[account].place = place;
    return account;
}

void pl_add_part(pl_ledger *ledger, pl_phase_part part) {
    uint32_t where = (uint32_t)part.place * PL_MOST_CALLS + (uint32_t)part.calls;
    int index = pl_add_key(&ledger->part_keys, pl_pair((uint32_t)part.phase, where));
    if (index < 0)
        return;
    part.work += ledger->parts[index].work;
    part.critical += ledger->parts[index].critical;
    ledger->parts[index] = part;
}

static bool is_of_running(pl_loss_cause cause) {
    return cause == PL_LOSS_SERIAL || cause == PL_LOSS_DEPENDENCIES;
}

typedef struct {
    double time, function_time;
    int hottest; /* plus one; like function_time, kept at the function's first place */
} heat;

static int nearest_hot(const pl_places_seen *seen, const heat *heats, const int *hot, int count,
                       int place) {
    const pl_place *places = seen->places;
    int best = heats[places[place].function].hottest - 1;
    for (int i = 0; i < count; i++)
        if (places[hot[i]].function == places[place].function &&
            abs(places[hot[i]].line - places[place].line) <
                abs(places[best].line - places[place].line))
            best = hot[i];
    return best;
}

void pl_gather_lines(const pl_ledger *ledger, const pl_places_seen *seen, pl_arena *arena,
                     int *map) {
    int count = seen->texts.count, hot_count = 0;
    heat *heats = PL_TAKE(arena, count, heat);
    int *hot = PL_TAKE(arena, count, int);
    if (arena->failed)
        return;
    for (int i = 0; i < ledger->part_keys.count; i++)
        heats[ledger->parts[i].place].time += ledger->parts[i].critical;
    for (int i = 0; i < count; i++) {
        heat *function = &heats[seen->places[i].function];
        function->function_time += heats[i].time;
        if (function->hottest == 0 || heats[i].time > heats[function->hottest - 1].time)
            function->hottest = i + 1;
    }
    for (int i = 0; i < count; i++)
        if (heats[i].time > heats[seen->places[i].function].function_time / 5)
            hot[hot_count++] = i;
    for (int i = 0; i < count; i++)
        map[i] = nearest_hot(seen, heats, hot, hot_count, i);
}

static int mapped_account(const pl_ledger *ledger, int account, const int *map, pl_ledger *closed) {
    pl_place_loss loss = ledger->losses[account];
    return pl_account_of(closed, loss.cause,
                         is_of_running(loss.cause) ? map[loss.place] : loss.place);
}

static int compare_losses(const void *first, const void *second) {
    const pl_place_loss *a = first, *b = second;
    return (a->lost < b->lost) - (a->lost > b->lost);
}

static int compare_parts(const void *first, const void *second) {
    const pl_phase_part *a = first, *b = second;
    return a->phase != b->phase ? a->phase - b->phase : a->place - b->place;
}

int pl_close_ledger(const pl_ledger *ledger, const int *map, double least, pl_ledger *closed,
                    pl_phases *phases) {
    for (int i = 0; i < ledger->loss_keys.count; i++) {
        int account = mapped_account(ledger, i, map, closed);
        closed->losses[account].lost += ledger->losses[i].lost;
        closed->phases[account].time += ledger->phases[i].time;
        closed->phases[account].work += ledger->phases[i].work;
        closed->phases[account].width += ledger->phases[i].width;
    }
    for (int i = 0; i < ledger->part_keys.count; i++) {
        pl_phase_part part = ledger->parts[i];
        pl_place_loss loss = ledger->losses[part.phase];
        part.phase = mapped_account(ledger, part.phase, map, closed);
        if (loss.cause != PL_LOSS_OVERHEAD || loss.place != part.place)
            part.place = map[part.place];
        pl_add_part(closed, part);
    }
    *phases = (pl_phases){closed->phases, closed->parts, closed->loss_keys.count, 0};
    for (int i = 0; i < closed->part_keys.count; i++)
        if (pl_larger(closed->parts[i].work, closed->parts[i].critical) >= least / 8)
            closed->parts[phases->part_count++] = closed->parts[i];
    qsort(closed->parts, (size_t)phases->part_count, sizeof *closed->parts, compare_parts);
    int count = 0;
    for (int i = 0; i < phases->phase_count; i++) {
        if (closed->phases[i].time > 0)
            closed->phases[i].width /= closed->phases[i].time;
        if (closed->losses[i].lost >= least && closed->losses[i].cause != PL_NO_LOSS)
            closed->losses[count++] = closed->losses[i];
    }
    qsort(closed->losses, (size_t)count, sizeof *closed->losses, compare_losses);
    return count;
}
