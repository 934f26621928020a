/* What the processors have done so far, for this process and for all others. Every figure only
 * grows, so two readings tell what happened between them. */
#ifndef PL_MEASURE_LOAD_H
#define PL_MEASURE_LOAD_H

#include <stdbool.h>

/* In seconds, summed over the processors, and good to a hundredth of a second for each. */
typedef struct {
    int processors;
    double busy, idle;
    double stolen;   /* by the hypervisor, for other virtual machines */
    double pressure; /* in which some task of the machine waited for a processor; NaN if not kept */
} pl_load;

/* Of the first `confine` places of this thread, or of all for 0. False if Linux does not tell. */
bool pl_read_load(int confine, pl_load *load);

#endif
