/* Ways to deal a loop's iterations to p workers. Both count from 0 here. Every function is O(1),
 * and none overflows for any count. */
#ifndef PL_PARTITION_LOOP_H
#define PL_PARTITION_LOOP_H

#include <stdbool.h>

#include "base/common.h"

/* Contiguous ranges, of which the first (count mod parts) are one longer. */
static inline pl_range pl_block_range(int64_t count, int64_t parts, int64_t part) {
    int64_t size = count / parts, longer = count % parts;
    int64_t first = part * size + pl_min(part, longer);
    return (pl_range){first, first + size + (part < longer)};
}

typedef enum {
    PL_BLOCK,
    PL_BLOCK_CEIL,   /* ceil(count / p) each, until none are left */
    PL_CYCLIC,       /* one each, in turn */
    PL_BLOCK_CYCLIC, /* a chunk each, in turn */
    PL_DYNAMIC,      /* a chunk to whoever is free */
    PL_GUIDED,       /* a p-th of what is left, and at least a chunk, to whoever is free */
    PL_WEIGHTED,     /* contiguous ranges whose largest cost is the least possible */
    PL_STATIC,       /* only a name: see pl_settle_scheme */
    PL_SCHEME_COUNT,
} pl_scheme;

/* NULL-terminated. */
extern const char *const pl_scheme_names[PL_SCHEME_COUNT + 1];

/* What a user's choice stands for. `static` means what it does in OpenMP. */
static inline pl_scheme pl_settle_scheme(pl_scheme named, bool has_chunk) {
    if (named != PL_STATIC)
        return named;
    return has_chunk ? PL_BLOCK_CYCLIC : PL_BLOCK;
}

static inline bool pl_takes_chunk(pl_scheme scheme) {
    return scheme == PL_BLOCK_CYCLIC || scheme == PL_DYNAMIC || scheme == PL_GUIDED;
}

static inline bool pl_is_self_scheduled(pl_scheme scheme) {
    return scheme == PL_DYNAMIC || scheme == PL_GUIDED;
}

typedef struct {
    pl_scheme scheme;
    int64_t count, p;
    int64_t chunk; /* at least 1, for a scheme that takes one */
} pl_loop;

/* The range that a self-scheduled loop hands out when the iterations before `first` are taken. */
pl_range pl_loop_claim(const pl_loop *loop, int64_t first);

/* The rest is for iterations of equal cost. Then `weighted` is `block`, and `dynamic` is
 * `block_cyclic`. `guided` has no closed form (see partition/deal.h). */

int64_t pl_loop_owner(const pl_loop *loop, int64_t iteration);
int64_t pl_loop_iterations(const pl_loop *loop, int64_t worker);

/* How many ranges the worker has, and the k-th of them. None is empty. */
int64_t pl_loop_ranges(const pl_loop *loop, int64_t worker);
pl_range pl_loop_range(const pl_loop *loop, int64_t worker, int64_t k);

#endif
