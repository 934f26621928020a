/* A run as phases, and what a change to one place would make of it.
 *
 * A phase is all the moments at which the same loss was the largest. If a place becomes s times
 * faster, with k = 1 - 1/s, a phase takes
 *
 *     max(time - k * critical, (work - k * work of the place) / width),
 *
 * since it can beat neither what is left of its critical path nor the work law. */
#ifndef PL_PROFILE_PHASES_H
#define PL_PROFILE_PHASES_H

typedef enum {
    PL_LOSS_SERIAL,
    PL_LOSS_IMBALANCE,
    PL_LOSS_LOCK,
    PL_LOSS_DEPENDENCIES,
    PL_LOSS_COMMUNICATION,
    PL_LOSS_OVERHEAD,
    PL_NO_LOSS,
} pl_loss_cause;

extern const char *const pl_loss_causes[PL_NO_LOSS + 1]; /* NULL-terminated */

typedef struct {
    pl_loss_cause cause;
    int place;
    double time, work, width;
} pl_phase;

typedef struct {
    int phase, place;
    double work, critical;
    int calls; /* the chain that led to the place */
} pl_phase_part;

typedef struct {
    pl_phase *phases;
    pl_phase_part *parts; /* by phase */
    int phase_count, part_count;
} pl_phases;

/* At a lock it is the holding that gets shorter, and at a loop or a barrier the imbalance. */
double pl_what_if(const pl_phases *run, int place, double speedup);

#endif
