/* Ways to deal a grid's cells to p workers, and what a stencil then has to move between them. */
#ifndef PL_PARTITION_GRID_H
#define PL_PARTITION_GRID_H

#include "partition/loop.h"

typedef enum { PL_CLAMP, PL_WRAP } pl_boundary;

/* NULL-terminated, as are the other lists of names. */
extern const char *const pl_boundary_names[];

typedef enum { PL_ROWS, PL_ROWS_CYCLIC, PL_COLUMNS, PL_TILES, PL_TILES_CYCLIC } pl_grid_scheme;

extern const char *const pl_grid_scheme_names[];

/* A scheme is one loop partition down the rows and one across the columns. A map can be anything:
 * its loops then only give the counts, and `down.p` is p. */
typedef struct {
    pl_loop down, across;
    const int32_t *map; /* NULL, or the owner of each cell, row by row */
} pl_grid;

/* The two tiled schemes factor p so that the cuts are shortest, among the ways that leave the
 * fewest workers idle; O(sqrt p). The cyclic schemes deal blocks of this height and width. */
pl_grid pl_split_grid(pl_grid_scheme scheme, int64_t rows, int64_t cols, int64_t p,
                      int64_t block_rows, int64_t block_cols);

int64_t pl_grid_owner(const pl_grid *grid, int64_t row, int64_t col);

/* O(1), or O(cells) for a map. */
int64_t pl_grid_cells(const pl_grid *grid, int64_t worker);

typedef struct {
    bool cross; /* only the cell's own row and column; otherwise the whole box */
    int64_t radius;
    pl_boundary boundary;
} pl_stencil;

/* In steady state a worker holds its own cells. It reads each foreign cell that it needs once, and
 * writes each own cell that another worker needs once. */
typedef struct {
    double reads, writes;
} pl_traffic;

/* The steps that pl_grid_traffic takes: rows + cols, or for a map the cells times the stencil's. */
double pl_traffic_steps(const pl_grid *grid, pl_stencil stencil);

/* `room` has an entry for each worker. */
pl_traffic pl_grid_traffic(const pl_grid *grid, pl_stencil stencil, int64_t *room);

typedef struct {
    double cells;
    pl_traffic traffic;
} pl_worker_traffic;

/* The entries that the `room` of pl_traffic_of_workers must have. */
int64_t pl_worker_traffic_room(const pl_grid *grid);

/* Fills an entry of `workers` for each. It takes p steps more. */
void pl_traffic_of_workers(const pl_grid *grid, pl_stencil stencil, int64_t *room,
                           pl_worker_traffic *workers);

#endif
