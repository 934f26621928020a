/* Numbers keys in the order in which they are first seen, up to a limit. Open addressing. */
#ifndef PL_PROFILE_INDEX_H
#define PL_PROFILE_INDEX_H

#include "base/arena.h"

typedef struct {
    int count, most;
    uint64_t *keys; /* by number */
    int *buckets;   /* a number plus one */
} pl_index;

/* `most` is a power of two. */
pl_index pl_new_index(pl_arena *arena, int most);
void pl_clear_index(pl_index *index);

/* -1 if it is absent. */
int pl_find_key(const pl_index *index, uint64_t key);

/* -1 if it is new and there is no room. */
int pl_add_key(pl_index *index, uint64_t key);

static inline uint64_t pl_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

uint64_t pl_text_key(const char *text);

#endif
