#include "partition/loop.h"

#include <stddef.h>

const char *const pl_scheme_names[PL_SCHEME_COUNT + 1] = {
    "block",  "block_ceil", "cyclic", "block_cyclic", "dynamic",
    "guided", "weighted",   "static", NULL,
};

static bool is_block(const pl_loop *loop) {
    return loop->scheme == PL_BLOCK || loop->scheme == PL_WEIGHTED;
}

/* Every other scheme deals chunks of one size in turn. */
static int64_t chunk_size(const pl_loop *loop) {
    if (loop->scheme == PL_BLOCK_CEIL)
        return pl_max(1, pl_ceil_div(loop->count, loop->p));
    return loop->scheme == PL_CYCLIC ? 1 : loop->chunk;
}

static pl_range chunk_from(const pl_loop *loop, int64_t first, int64_t size) {
    return (pl_range){first, first + pl_min(size, loop->count - first)};
}

pl_range pl_loop_claim(const pl_loop *loop, int64_t first) {
    int64_t share = loop->scheme == PL_GUIDED ? pl_ceil_div(loop->count - first, loop->p) : 0;
    return chunk_from(loop, first, pl_max(share, loop->chunk));
}

int64_t pl_loop_owner(const pl_loop *loop, int64_t iteration) {
    if (!is_block(loop))
        return iteration / chunk_size(loop) % loop->p;
    int64_t size = loop->count / loop->p, longer = loop->count % loop->p;
    int64_t in_longer = longer * size + longer;
    return iteration < in_longer ? iteration / (size + 1) : longer + (iteration - in_longer) / size;
}

int64_t pl_loop_ranges(const pl_loop *loop, int64_t worker) {
    if (is_block(loop))
        return worker < loop->count;
    int64_t chunks = pl_ceil_div(loop->count, chunk_size(loop));
    return chunks / loop->p + (worker < chunks % loop->p);
}

pl_range pl_loop_range(const pl_loop *loop, int64_t worker, int64_t k) {
    if (is_block(loop))
        return pl_block_range(loop->count, loop->p, worker);
    int64_t size = chunk_size(loop);
    return chunk_from(loop, (k * loop->p + worker) * size, size);
}

int64_t pl_loop_iterations(const pl_loop *loop, int64_t worker) {
    int64_t ranges = pl_loop_ranges(loop, worker);
    if (ranges == 0)
        return 0;
    pl_range last = pl_loop_range(loop, worker, ranges - 1);
    return (ranges > 1 ? (ranges - 1) * chunk_size(loop) : 0) + (last.end - last.first);
}
