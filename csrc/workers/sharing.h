/* Loops that the workers of an spmd call share, as under OpenMP's `for`. */
#ifndef PL_WORKERS_SHARING_H
#define PL_WORKERS_SHARING_H

#include "partition/deal.h"
#include "workers/state.h"

/* The workers that would share a loop here: 1 outside any call. It raises in another pattern. */
int pl_sharing_workers(pl_args args);

/* Calls the function at `body` for this worker's ranges. It pushes the message and the first
 * iteration of the first range that failed, or else two nils. */
void pl_share_loop(pl_args args, const pl_deal *deal, int body);

/* After the stop: raises unless all the workers went through the same loops. */
void pl_check_shared_loops(const pl_region *region);

#endif
