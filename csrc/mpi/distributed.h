/* An array that is distributed over ranks by a grid partition, with one rectangle for each. A
 * vector is a matrix of one row. */
#ifndef PL_MPI_DISTRIBUTED_H
#define PL_MPI_DISTRIBUTED_H

#include "mpi/exchange.h"
#include "partition/grid.h"

typedef struct {
    pl_grid grid;       /* each of its loops gives a worker at most one range */
    int first_rank;     /* that is the grid's first worker */
    parlab_array whole; /* a layout without data */
    parlab_array part;  /* this rank's rectangle */
} pl_distributed;

static inline int64_t pl_length(pl_range range) {
    return range.end - range.first;
}

/* The same range, counted from `origin`. */
static inline pl_range pl_relative(pl_range range, int64_t origin) {
    return (pl_range){range.first - origin, range.end - origin};
}

/* In the whole array. They are empty for a rank that has none. */
pl_range pl_rows_of(const pl_distributed *array, int rank);
pl_range pl_cols_of(const pl_distributed *array, int rank);

/* The ranks that have the same rows as this one, and those that have the same columns. */
pl_line pl_row_of_ranks(const pl_distributed *array, int rank);
pl_line pl_column_of_ranks(const pl_distributed *array, int rank);

/* From `first` on, the most indices up to `widest` that have one owner under both loops. */
pl_range pl_next_panel(const pl_loop *a, const pl_loop *b, int64_t first, int64_t widest);

/* Gives this rank's part the elements that pl_array_fill_random gives the whole. */
void pl_fill_part_random(const pl_distributed *array, int rank, uint64_t seed);

/* Copies an array to another partition. Each cell goes straight to its new owner. */
pl_status pl_redistribute(const pl_group *group, const pl_distributed *from,
                          const pl_distributed *to, pl_error *error);

#endif
