/* Packing values (see format.h). Each becomes a copy, a name, a shared address or a refusal. It
 * does not recurse: an object gets its number when it is first met, and waits in a queue for its
 * record. A packer keeps its state in slots that it pushes on the Lua stack. */
#ifndef PL_WORKERS_PACK_H
#define PL_WORKERS_PACK_H

#include "workers/format.h"

/* This metamethod of a table is called before that is copied. It makes the fields that are
 * otherwise made on first use, which the copy could not do. */
#define PL_COMPLETE_EVENT "__parlab_complete"

typedef enum {
    PL_COPY,      /* nothing is shared */
    PL_JOB,       /* a job: every array, lock and so on is shared */
    PL_PASS_ON,   /* to another worker: what is shared or captured stay themselves */
    PL_GIVE_BACK, /* so do the items that are unchanged */
} pl_sharing;

typedef struct {
    char *bytes;
    size_t size, room;
    int slot;
} pl_growing;

/* The queue has this many entries for each object, and the object itself is the first. */
enum { PL_QUEUE_STRIDE = 3 };

/* Pushes what an object's record was made from, and returns the record's kind. */
pl_record_kind pl_push_queued(lua_State *L, int queue, int64_t number);

/* Whether an object of a job was packed as a mere table, and is a module now: as a class is that
 * another module declared ahead. `known` is as for pl_push_module_path. */
bool pl_has_become_module(lua_State *L, int queue, int64_t number, int known);

typedef struct {
    pl_args args;
    int shared; /* the stack index of a table (see shared.h); 0 with PL_COPY */
    pl_sharing sharing;
    pl_unpacker *job; /* in a worker, for the originals */
    int kept;         /* with a job and PL_COPY: a list that gets the captured objects */
    bool is_lenient;  /* whether what cannot be copied always gives way to a stand-in */
    pl_growing records, directory;
    int numbers, queue;
    int64_t before; /* the objects that the job has so far */
    pl_trailer trailer;
    int64_t module; /* the number of the module or class that the current value lies in, or 0 */
    int source;     /* the stack index of the words for where it came from */
    int paths;      /* see pl_push_module_path */
    int verdicts;   /* see pl_is_intact */
} pl_packer;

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
