#include "mpi/distributed.h"

#include "base/arena.h"

static pl_range range_of(const pl_loop *loop, int64_t worker) {
    return pl_loop_ranges(loop, worker) > 0 ? pl_loop_range(loop, worker, 0)
                                            : (pl_range){loop->count, loop->count};
}

static bool takes_part(const pl_distributed *array, int rank) {
    return rank >= array->first_rank &&
           rank - array->first_rank < array->grid.down.p * array->grid.across.p;
}

pl_range pl_rows_of(const pl_distributed *array, int rank) {
    return takes_part(array, rank)
               ? range_of(&array->grid.down, (rank - array->first_rank) / array->grid.across.p)
               : (pl_range){0, 0};
}

pl_range pl_cols_of(const pl_distributed *array, int rank) {
    return takes_part(array, rank)
               ? range_of(&array->grid.across, (rank - array->first_rank) % array->grid.across.p)
               : (pl_range){0, 0};
}

pl_line pl_row_of_ranks(const pl_distributed *array, int rank) {
    int across = (int)array->grid.across.p;
    return (pl_line){rank - rank % across, 1, across};
}

pl_line pl_column_of_ranks(const pl_distributed *array, int rank) {
    int across = (int)array->grid.across.p;
    return (pl_line){rank % across, across, (int)array->grid.down.p};
}

pl_range pl_next_panel(const pl_loop *a, const pl_loop *b, int64_t first, int64_t widest) {
    int64_t end =
        pl_min(range_of(a, pl_loop_owner(a, first)).end, range_of(b, pl_loop_owner(b, first)).end);
    return (pl_range){first, pl_min(end, first + widest)};
}

void pl_fill_part_random(const pl_distributed *array, int rank, uint64_t seed) {
    pl_range rows = pl_rows_of(array, rank), cols = pl_cols_of(array, rank);
    parlab_array line = pl_vector_layout(array->part.dtype, pl_length(cols));
    for (int64_t row = 0; row < pl_length(rows); row++) {
        line.data = (char *)array->part.data + (size_t)row * pl_array_bytes(&line);
        pl_array_fill_random_from(&line, seed,
                                  (rows.first + row) * array->grid.across.count + cols.first);
    }
}

static pl_range overlap(pl_range a, pl_range b) {
    int64_t first = pl_max(a.first, b.first);
    return (pl_range){first, pl_max(first, pl_min(a.end, b.end))};
}

/* The cells of our part of `own` that `peer` has in `other`. */
static pl_block shared_cells(const pl_distributed *own, int rank, const pl_distributed *other,
                             int peer) {
    pl_range rows = pl_rows_of(own, rank), cols = pl_cols_of(own, rank);
    return pl_block_of(&own->part, pl_relative(overlap(rows, pl_rows_of(other, peer)), rows.first),
                       pl_relative(overlap(cols, pl_cols_of(other, peer)), cols.first));
}

pl_status pl_redistribute(const pl_group *group, const pl_distributed *from,
                          const pl_distributed *to, pl_error *error) {
    PL_ARENA(arena);
    int rank = group->rank;
    int64_t most_requests = (int64_t)group->size * 2 * PL_REQUESTS_PER_BLOCK;
    pl_exchange exchange = {group, PL_TAKE(&arena, most_requests, MPI_Request), 0};
    if (arena.failed)
        return pl_fail(error, PL_NO_MEMORY, "not enough memory");
    for (int distance = 1; distance < group->size; distance++) {
        int peer = (rank + distance) % group->size;
        pl_start_receiving(&exchange, shared_cells(to, rank, from, peer), peer, 0);
        pl_start_sending(&exchange, shared_cells(from, rank, to, peer), peer, 0);
    }
    pl_copy_block(shared_cells(from, rank, to, rank), shared_cells(to, rank, from, rank));
    pl_finish_exchange(&exchange);
    return PL_OK;
}
