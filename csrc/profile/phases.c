#include "profile/phases.h"

#include <stdbool.h>
#include <stddef.h>

#include "base/common.h"

const char *const pl_loss_causes[] = {"serial",        "imbalance", "lock", "dependencies",
                                      "communication", "overhead",  NULL};

static bool waits_at(const pl_phase *phase, int place) {
    return phase->place == place &&
           (phase->cause == PL_LOSS_IMBALANCE || phase->cause == PL_LOSS_LOCK ||
            phase->cause == PL_LOSS_COMMUNICATION);
}

/* What the waiting itself contributes to a phase. */
static pl_phase_part part_of_wait(const pl_phase *phase) {
    double balanced = phase->work / pl_larger(phase->width, 1);
    if (phase->cause != PL_LOSS_LOCK)
        return (pl_phase_part){.critical = pl_larger(0, phase->time - balanced)};
    return (pl_phase_part){.work = pl_smaller(phase->work, phase->time), .critical = phase->time};
}

double pl_what_if(const pl_phases *run, int place, double speedup) {
    double saved = 1 - 1 / speedup, total = 0;
    const pl_phase_part *part = run->parts, *end = run->parts + run->part_count;
    for (int i = 0; i < run->phase_count; i++) {
        const pl_phase *phase = &run->phases[i];
        pl_phase_part own = {0};
        for (; part < end && part->phase == i; part++)
            if (part->place == place) {
                own.work += part->work;
                own.critical += part->critical;
            }
        if (waits_at(phase, place))
            own = part_of_wait(phase);
        double width = pl_larger(phase->width, 1);
        double by_work = pl_smaller(phase->time, phase->work / width) - saved * own.work / width;
        total += pl_larger(0, pl_larger(phase->time - saved * own.critical, by_work));
    }
    return total;
}
