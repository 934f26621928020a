/* Lua values as bytes that another state can read: numbers, strings, tables with their cycles and
 * metatables, Lua functions with their upvalues, and arrays. Neither direction recurses, so nesting
 * has no limit.
 *
 * A job is the parcel that a caller gives its workers. It has copies of the caller's modules, and
 * grows by supplements when workers ask for more. What goes back refers to the job's objects by
 * their numbers, so that they keep their identity. In any other parcel a module goes by its name.
 *
 * A packer or an unpacker keeps its state in slots that it pushes on the Lua stack. */
#ifndef PL_BIND_PARCEL_H
#define PL_BIND_PARCEL_H

#include <stdatomic.h>

#include "lua/args.h"
#include "workers/parcel/format.h"

/* Whether the value is a userdata with PL_CACHE_FIELD. */
bool pl_is_cache(lua_State *L, int index);

/* A job calls this metamethod of a table before it copies that. It makes the fields that are
 * otherwise made on first use, which in a worker would count as a change. */
#define PL_COMPLETE_EVENT "__parlab_complete"

typedef struct {
    const char *bytes;
    size_t size;
} pl_packed;

/* Its objects have the numbers after `before`, and may refer to those of the job so far. */
typedef struct pl_supplement {
    pl_packed packed;
    int64_t before;
    pl_trailer trailer;
    const struct pl_supplement *previous;
} pl_supplement;

typedef struct {
    pl_packed packed;
    int64_t first_item; /* the values from here on are items, and the others are captured */
    _Atomic(const pl_supplement *) latest;
} pl_packed_job;

typedef struct pl_unpacker {
    pl_args args;
    pl_packed packed;
    pl_trailer trailer;
    int shared, made; /* stack indices; `made` is a table, empty at first, of what was unpacked */
    int unfilled;     /* a table whose keys from `bottom` + 1 to `top` are a stack */
    int64_t bottom, top;
    const pl_packed_job *whole; /* if this is a job */

    /* Where the originals are: in a worker's job, or else at every `stride`th key of a list. */
    struct pl_unpacker *job;
    int originals, stride;
} pl_unpacker;

typedef enum {
    PL_COPY,      /* nothing is shared */
    PL_JOB,       /* a job: every array, lock and so on is added to the loans */
    PL_PASS_ON,   /* to another worker: loans and captured objects stay themselves */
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

typedef struct {
    pl_args args;
    int shared; /* the stack index of a table of loans (see loans.h); 0 with PL_COPY */
    pl_sharing sharing;
    pl_unpacker *job; /* in a worker, for the originals */
    int kept;         /* with a job and PL_COPY: a list that gets the captured objects */
    bool is_lenient;  /* whether what cannot be copied always gives way to a stand-in */
    pl_growing records, directory;
    int numbers, queue;
    int64_t before; /* the objects that earlier parcels of this job have */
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

/* Whether the value needs no record. It neither allocates nor raises. */
bool pl_to_plain_value(lua_State *L, int index, pl_value *value);

/* The userdata that holds the bytes is then in the slot of `records`. */
pl_packed pl_end_packing(pl_packer *packer);

/* The same, but it leaves that userdata in place of the packer's slots. */
pl_packed pl_finish_packing(pl_packer *packer);

/* A parcel of one value, with a copy of every array. It pushes the userdata. */
pl_packed pl_push_packed(pl_args args, int index, const char *what);

pl_unpacker pl_start_unpacking(pl_args args, pl_packed packed, int shared, int made);

/* Pushes the value at a position from 0. Only what it leads to is made, and that only once. */
void pl_unpack(pl_unpacker *unpacker, int64_t position);

/* The same for a value of a supplement, or one that the caller gave without a parcel. */
void pl_unpack_late(pl_unpacker *job, pl_value value);

/* Pushes the only value of a parcel that shares nothing. */
void pl_unpack_one(pl_args args, pl_packed packed);

/* Pushes the table of what was made, and then the only value of another worker's reply. */
pl_unpacker pl_unpack_reply(pl_unpacker *job, pl_packed packed);

#endif
