/* What a packer makes of each value: a copy, a name, a loan or a refusal. An object gets its number
 * when it is first met, and waits in a queue for its record. */
#ifndef PL_BIND_PARCEL_QUEUE_H
#define PL_BIND_PARCEL_QUEUE_H

#include "workers/parcel/parcel.h"

/* `key` is the stack index of the value's key in a table, or 0. */
pl_value pl_as_value(pl_packer *self, int index, int key);

/* Each takes the value at the top. The second may push more. */
pl_value pl_as_metatable(pl_packer *self);
pl_value pl_number_upvalue(pl_packer *self, void *identity, const char *name);

/* Pushes what the object's record is made from, and makes its source and its module current. */
pl_record pl_take_turn(pl_packer *self, int64_t number);

void pl_name_module_as_source(pl_packer *self);

#endif
