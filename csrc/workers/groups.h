/* What the map tasks of one MapReduce worker emit, grouped by key. Each key is stored once for all
 * those tasks, and its values as tokens (see tokens.h). Values that are not plain stay in Lua. */
#ifndef PL_WORKERS_GROUPS_H
#define PL_WORKERS_GROUPS_H

#include "workers/tokens.h"

#define PL_GROUPS_METATABLE "parlab.core.groups"

/* The user values: the keys by their position in `all`; the positions of those that an address does
 * not identify; and the values of the present task that are not plain. The
 * first is a list of pages, so that a new key makes the collector look at only one. */
enum { PL_KEYS = 1, PL_POSITIONS, PL_OBJECTS };

enum { PL_BATCH = 64 };

/* Most keys are rare, and their groups not in the cache. So what is emitted waits for a batch,
 * whose misses overlap. */
typedef struct {
    uint32_t index; /* in `all` */
    pl_value value;
} pl_emission;

typedef struct __attribute__((packed)) {
    const void *key;
    uint32_t position; /* in `all`, from 1; 0 in an empty slot */
} pl_key_slot;

typedef struct {
    const void *key; /* its address, if that identifies it */
    int64_t run;     /* so many of `value` follow the tokens; 0 unless the present task has any */
    pl_value value;
    int16_t partition;
    int32_t split; /* of the last values before `kept` */
    uint8_t *tokens;
    size_t kept, size, room; /* the tokens from `kept` on are the present task's */
} pl_key_group;

typedef struct {
    pl_key_group *all;
    uint32_t *touched; /* by the present task, in the order in which it first emitted them */
    size_t count, touched_count, room;
    lua_Integer partitions, objects;
    bool
        is_mapping; /* it stays false if memory runs out, so the task fails even if `map` goes on */
    int waiting;
    pl_emission batch[PL_BATCH];
    pl_key_slot *slots; /* a hash table, by the address of the key */
} pl_groups;

/* Pushes the userdata, and its function `emit`. */
void pl_push_groups(lua_State *L, lua_Integer partitions, const luaL_Reg *methods);

/* Takes what waits in the batch to its groups. */
void pl_add_batch(lua_State *L, pl_groups *self);

/* `keys` is the stack index of that user value, and `index` counts from 0. */
void pl_push_key(lua_State *L, int keys, size_t index);

/* Where up to two more tokens can go. */
uint8_t *pl_end_of_tokens(lua_State *L, pl_key_group *self);

void pl_write_run(lua_State *L, pl_key_group *self);

#endif
