/* The parts of a parcel, each checked against its end. */
#ifndef PL_BIND_PARCEL_READ_H
#define PL_BIND_PARCEL_READ_H

#include "workers/parcel/parcel.h"

typedef struct {
    const char *next;
    size_t left;
} pl_cursor;

void pl_require_sound(const pl_unpacker *self, bool sound);

pl_cursor pl_cursor_at(const pl_unpacker *self, pl_packed packed, int64_t offset);

/* Each moves `at` past what it reads. */
const char *pl_read_bytes(const pl_unpacker *self, pl_cursor *at, int64_t size);
pl_value pl_read_value(const pl_unpacker *self, pl_cursor *at);
pl_record pl_read_record(const pl_unpacker *self, int64_t number, pl_cursor *at);

/* How many values follow the record. */
int64_t pl_values_of(pl_record record);

/* A table or a function that this makes is filled by pl_fill_objects.
 *
 * made[n] is object n. For an upvalue it is the first function that has it, and made[-n] says which
 * of that function's it is. In a job, made[object] is n again. */
void pl_push_value(pl_unpacker *self, pl_value value);

/* Takes the value at the top for this object, and leaves it there. */
void pl_set_object(pl_unpacker *self, int64_t number, pl_record record);

/* Gives the object what its record holds. */
void pl_fill_object(pl_unpacker *self, int64_t number);
void pl_fill_objects(pl_unpacker *self);

/* The number that a worker's value has in its job, or 0. */
int64_t pl_number_in_job(const pl_unpacker *job, int index);

#endif
