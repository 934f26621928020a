/* A series of timings from Lua: { p = {...}, time = {...}, error = {...}, weak = }. */
#ifndef PL_BIND_TIMINGS_H
#define PL_BIND_TIMINGS_H

#include "lua/args.h"
#include "stats/metrics.h"
#include "stats/models.h"

/* A list in the table at `index`, which is copied to a pushed userdata. If `*count` is 0 it
 * becomes the list's length; otherwise the list must have that length. */
const double *pl_check_column(pl_args args, int index, const char *key, pl_domain domain,
                              size_t *count);

/* The numbers lie in values that it pushes. */
pl_timings pl_check_timings(pl_args args, int index);

pl_reference pl_check_reference(pl_args args, int index);

#endif
