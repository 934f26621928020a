/* The sums that a sweep over a trace keeps: processor-seconds lost, by cause and place, and the
 * phases. Their number is bounded. */
#ifndef PL_PROFILE_LEDGER_H
#define PL_PROFILE_LEDGER_H

#include "profile/phases.h"
#include "profile/places.h"

typedef struct {
    pl_loss_cause cause;
    int place;
    double lost; /* processor-seconds */
    double rate; /* in processors, at the sweep's latest booking of it */
    int64_t booking;
} pl_place_loss;

typedef struct {
    pl_index loss_keys, part_keys;
    pl_place_loss *losses;
    pl_phase *phases; /* one for each loss; `width` is in processor-seconds until the close */
    pl_phase_part *parts;
} pl_ledger;

pl_ledger pl_new_ledger(pl_arena *arena);

/* The index of the loss and of its phase. There is room for every pair. */
int pl_account_of(pl_ledger *ledger, pl_loss_cause cause, int place);
void pl_add_part(pl_ledger *ledger, pl_phase_part part);

/* A function's time is spread over its lines. This maps each line that has less than a fifth of it
 * to the nearest that has more, or else to the hottest. Other places map to themselves. */
void pl_gather_lines(const pl_ledger *ledger, const pl_places_seen *seen, pl_arena *arena,
                     int *map);

/* Adds one ledger to an empty one, with its places mapped, and closes that: losses come largest
 * first, and those below `least` seconds are dropped, as are parts far below it. Returns the number
 * of losses. */
int pl_close_ledger(const pl_ledger *ledger, const int *map, double least, pl_ledger *closed,
                    pl_phases *phases);

#endif
