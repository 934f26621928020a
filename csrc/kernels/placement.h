/* On a NUMA machine a page lies near the thread that touched it first. A study runs the same arrays
 * at every p, so before each run their pages move to where its workers would have put them. */
#ifndef PL_KERNELS_PLACEMENT_H
#define PL_KERNELS_PLACEMENT_H

#include "kernels/kernel.h"

/* Each worker draws its block of each array to its own node. Pages that the system will not move
 * stay where they are. It does nothing on a machine with one node. */
pl_status pl_place_arrays(const pl_job *job, pl_error *error);

#endif
