/* What a module holds and cannot be copied, such as a compiled regex. The worker loads that module
 * itself, and writes the caller's state over the result. A userdata is kept if the caller has an
 * equal one in the same place. Anything else gives way to a stand-in, whose use is an error. */
#ifndef PL_WORKERS_RELOAD_H
#define PL_WORKERS_RELOAD_H

#include "workers/format.h"

/* Each must come before the objects are unpacked: those of the job, and of its supplements. */
void pl_reload_modules(pl_unpacker *job);
void pl_take_supplements(pl_unpacker *job);

/* Pushes a value of a supplement, or one of the job that the caller has pointed to. */
void pl_unpack_late(pl_unpacker *job, pl_value value);

/* Pushes the table of what was made, and then the only value of another worker's reply. */
pl_unpacker pl_unpack_reply(pl_unpacker *job, pl_packed packed);

#endif
