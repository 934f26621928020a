/* Packing values (see format.h): writing the record of each object in a packer's queue. A packer
 * keeps its state in slots that it pushes on the Lua stack. */
#ifndef PL_WORKERS_PACK_H
#define PL_WORKERS_PACK_H

#include "workers/queue.h"

pl_packer pl_start_packing(pl_args args, int shared, pl_sharing sharing);

/* For what a worker gives back or passes on. */
pl_packer pl_start_reply(pl_unpacker *job, pl_sharing sharing);

/* Add values. `what`, such as "the list", is for the message if one cannot be copied. */
void pl_pack(pl_packer *packer, int index, const char *what);
void pl_pack_list(pl_packer *packer, int index, int64_t count, const char *what);

/* The userdata that holds the bytes is then in the slot of `records`. */
pl_packed pl_end_packing(pl_packer *packer);

/* The same, but it leaves that userdata in place of the packer's slots. */
pl_packed pl_finish_packing(pl_packer *packer);

/* Packs one value, with a copy of every array. It pushes the userdata. */
pl_packed pl_push_packed(pl_args args, int index, const char *what);

#endif
