/* Whose a job's table is. One that a single item leads to is that item's own: a change to it
 * cannot affect another. All the others count as captured. */
#ifndef PL_BIND_PARCEL_OWNERS_H
#define PL_BIND_PARCEL_OWNERS_H

#include "workers/parcel/parcel.h"

/* The first call takes time in proportion to the job, and so does one after a new supplement. */
bool pl_belongs_to_one_item(const pl_unpacker *job, int64_t number);

/* Whether an item leads to it at all. */
bool pl_belongs_to_items(const pl_unpacker *job, int64_t number);

#endif
