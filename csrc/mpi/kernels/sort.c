/* Exchange sort on a hypercube: Batcher's bitonic network, with a sorted block in place of each
 * key. Two partners trade their blocks, and the lower rank keeps the lower half of the merge.
 * Stage s takes s such rounds: with the mirror image in a subcube of 2^s ranks, and then across
 * each lower dimension. That is log2 p (log2 p + 1) / 2 rounds of n / p keys.
 *
 * Missing keys and missing ranks act as the largest keys, which never move down. So any n and p
 * will do, and unlike with pivots no input can pile up on one rank. */
#include "kernels/sort/sort.h"

#include <string.h>

#include "mpi/kernels/kernels.h"

/* The keys that are merged, as the lower rank's and the higher's; and which of the merge to keep.
 */
typedef struct {
    parlab_array low, high;
    int64_t first_kept;
    void *kept;
} merging;

/* How many of the merge's first `count` keys come from `low`. */
static int64_t share_of_low(const merging *self, int64_t count) {
    pl_range share = {pl_max(0, count - self->high.length), pl_min(count, self->low.length)};
    while (share.first < share.end) {
        int64_t middle = share.first + pl_length(share) / 2;
        if (pl_array_get(&self->low, middle).integer <=
            pl_array_get(&self->high, count - middle - 1).integer)
            share.first = middle + 1;
        else
            share.end = middle;
    }
    return share.first;
}

/* Which key is next cannot be foreseen, so the loop has no branch on it. */
#define MERGE(name, T)                                                                             \
    static void name(void *context, int worker, pl_range kept) {                                   \
        (void)worker;                                                                              \
        const merging *self = context;                                                             \
        const T *low = self->low.data, *high = self->high.data;                                    \
        int64_t i = share_of_low(self, self->first_kept + kept.first);                             \
        int64_t j = self->first_kept + kept.first - i, k = kept.first;                             \
        for (; k < kept.end && i < self->low.length && j < self->high.length; k++) {               \
            bool takes_low = low[i] <= high[j];                                                    \
            ((T *)self->kept)[k] = takes_low ? low[i] : high[j];                                   \
            i += takes_low;                                                                        \
            j += !takes_low;                                                                       \
        }                                                                                          \
        memcpy((T *)self->kept + k, i < self->low.length ? low + i : high + j,                     \
               (size_t)(kept.end - k) * sizeof(T));                                                \
    }
MERGE(merge_i64, int64_t)
MERGE(merge_i32, int32_t)
MERGE(merge_u8, uint8_t)

typedef struct {
    const pl_distributed_job *job;
    int64_t capacity; /* of a block */
    parlab_array own, theirs;
    void *spare;
} cube;

static void trade(const cube *self, int partner, pl_block own, pl_block theirs) {
    MPI_Request requests[2 * PL_REQUESTS_PER_BLOCK];
    pl_exchange exchange = {self->job->group, requests, 0};
    pl_start_receiving(&exchange, theirs, partner, 0);
    pl_start_sending(&exchange, own, partner, 0);
    pl_finish_exchange(&exchange);
}

static pl_block keys_of(const parlab_array *block) {
    return pl_contiguous_block(block->data, (int64_t)pl_array_bytes(block));
}

static pl_status merge_with(cube *self, int64_t partner, pl_error *error) {
    static const pl_loop_body merge[PL_DTYPE_COUNT] = {
        [PARLAB_I64] = merge_i64, [PARLAB_I32] = merge_i32, [PARLAB_U8] = merge_u8};
    if (partner >= self->job->group->size)
        return PL_OK;
    trade(self, (int)partner, pl_contiguous_block(&self->own.length, sizeof(int64_t)),
          pl_contiguous_block(&self->theirs.length, sizeof(int64_t)));
    trade(self, (int)partner, keys_of(&self->own), keys_of(&self->theirs));

    bool is_low = self->job->group->rank < partner;
    int64_t total = self->own.length + self->theirs.length, cut = pl_min(self->capacity, total);
    merging halves = {is_low ? self->own : self->theirs, is_low ? self->theirs : self->own,
                      is_low ? 0 : cut, self->spare};
    self->spare = self->own.data;
    self->own = pl_vector_layout(self->own.dtype, is_low ? cut : total - cut);
    self->own.data = halves.kept;
    return pl_team_for(self->job->local->team, self->own.length, self->capacity,
                       merge[self->own.dtype], &halves, error);
}

/* The network leaves the first blocks full, so a last shift brings back the caller's partition. */
static pl_status sort_blocks(const pl_distributed_job *job, const pl_distributed *keys,
                             pl_error *error) {
    int64_t rank = job->group->rank, p = job->group->size;
    cube self = {job, pl_ceil_div(keys->grid.across.count, p), keys->part, keys->part, NULL};
    size_t block_bytes = (size_t)self.capacity * pl_dtype_size(keys->part.dtype);
    pl_status status = pl_workspace_reserve(job->local->workspace, 3 * (double)block_bytes, error);
    if (status != PL_OK)
        return status;
    char *room = job->local->workspace->data;
    self.own.data = memcpy(room, keys->part.data, pl_array_bytes(&keys->part));
    self.theirs.data = room + block_bytes;
    self.spare = room + 2 * block_bytes;
    for (int64_t half = 1; status == PL_OK && half < p; half *= 2) {
        status = merge_with(&self, rank ^ (2 * half - 1), error);
        for (int64_t dimension = half / 2; status == PL_OK && dimension > 0; dimension /= 2)
            status = merge_with(&self, rank ^ dimension, error);
    }
    pl_distributed sorted = {keys->grid, 0, keys->whole, self.own};
    sorted.grid.across.scheme = PL_BLOCK_CEIL;
    return status != PL_OK ? status : pl_redistribute(job->group, &sorted, keys, error);
}

static pl_status run(pl_distributed_job *job, pl_error *error) {
    pl_distributed keys = job->out;
    bool is_float = pl_dtype_is_float(keys.part.dtype);
    size_t size = pl_dtype_size(keys.part.dtype);
    const pl_key_routines *routines = PL_FOR_CHOSEN_ISA(pl_find_key_routines)(size);
    if (is_float) {
        routines->from_floats(keys.part.data, (pl_range){0, keys.part.length});
        keys.part.dtype = size == sizeof(int64_t) ? PARLAB_I64 : PARLAB_I32;
    }
    pl_job local = *job->local;
    local.in[0] = local.out = &keys.part;
    pl_status status = job->local->variant->run(&local, error);
    if (status == PL_OK && job->group->size > 1)
        status = sort_blocks(job, &keys, error);
    if (is_float)
        routines->to_floats(keys.part.data, (pl_range){0, keys.part.length});
    return status;
}

static pl_status check(const pl_distributed *input, pl_error *error) {
    char layout[PL_LAYOUT_TEXT];
    if (input->whole.rank == 1)
        return PL_OK;
    return pl_fail(error, PL_INVALID, "a must be a vector, got an %s",
                   pl_describe_layout(&input->whole, layout));
}

const pl_mpi_kernel pl_mpi_sort = {run, check};
