/* Making the values that were packed. It does not recurse, so nesting has no limit: a table or a
 * function is made empty when it is first met, and waits on a stack to be filled. */
#ifndef PL_WORKERS_UNPACK_H
#define PL_WORKERS_UNPACK_H

#include "workers/format.h"

/* Pushes the value at a position from 0. Only what it leads to is made, and that only once. */
void pl_unpack(pl_unpacker *unpacker, int64_t position);

/* Pushes the only value, where nothing is shared. */
void pl_unpack_one(pl_args args, pl_packed packed);

/* A table or a function that this makes is filled by pl_fill_objects.
 *
 * made[n] is object n. For an upvalue it is the first function that has it, and made[-n] says which
 * of that function's it is. In a job, made[object] is n again, and so is made[an upvalue's id]. */
void pl_push_value(pl_unpacker *self, pl_value value);

/* Takes the value at the top for this object, and leaves it there. */
void pl_set_object(pl_unpacker *self, int64_t number, pl_record record);

/* Gives the object what its record holds. */
void pl_fill_object(pl_unpacker *self, int64_t number);
void pl_fill_later(pl_unpacker *self, int64_t number);
void pl_fill_objects(pl_unpacker *self); /* those that wait */

#endif
