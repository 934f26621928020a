/* A packer's queue, and what each value becomes: a copy, a name, a shared address or a refusal.
 * Nothing recurses: an object gets its number when it is first met, and waits for its record. */
#ifndef PL_WORKERS_QUEUE_H
#define PL_WORKERS_QUEUE_H

#include "workers/format.h"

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
    int known;        /* without a job: the receiver's objects, each with its number; or 0 */
    bool is_export;   /* with PL_COPY: see format.h */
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

/* `key` is the stack index of the value's key in a table, or 0. */
pl_value pl_as_value(pl_packer *self, int index, int key);

/* Of the value at the top. A class is the caller's own even if `scratch` has let it change. */
pl_value pl_as_metatable(pl_packer *self);

/* Of the value at the top. A variable that came with the job is the receiver's own again, unless
 * `scratch` has let it change. */
int64_t pl_number_upvalue(pl_packer *self, void *identity, const char *name);

/* Pushes what the object's record is made from, and makes its source and its module current. */
pl_record pl_take_turn(pl_packer *self, int64_t number);

/* Makes the words for the current module the source. */
void pl_name_module_as_source(pl_packer *self);

#endif
