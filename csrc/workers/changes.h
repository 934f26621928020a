/* What a worker does to its copies is lost, so they are held against the job afterwards. */
#ifndef PL_WORKERS_CHANGES_H
#define PL_WORKERS_CHANGES_H

#include "workers/format.h"

/* Whether an item leads to a job's table, and nothing captured does. The first call takes time in
 * proportion to the job, and so does one after a new supplement. */
bool pl_belongs_to_items(const pl_unpacker *job, int64_t number);

/* Whether a job's table or upvalue is unchanged, with all the tables in it. `verdicts` is the first
 * of so many stack slots, which hold nil at first and keep what was found out for the next call. */
enum { PL_VERDICT_SLOTS = 4 };
bool pl_is_intact(pl_unpacker *job, int64_t number, int verdicts);

/* Notes that a job's table has gone into a reply, with its changes. */
void pl_note_returned(const pl_unpacker *job, int64_t number);

/* Raises for any change but one to an item that was returned. With `lost`, the stack index of a
 * list, the numbers of the other changed items go there. Returns whether any item was changed. */
enum { PL_IGNORE_ITEMS = -1 }; /* for `lost`, before the reply is packed */
bool pl_refuse_changes(pl_unpacker *job, int lost);

/* Raises if a table of a reply was changed, and is no key of the table at `returned`. */
void pl_refuse_changed_input(pl_unpacker *reply, int returned);

#endif
