/* Blocked Floyd-Warshall on a grid of ranks. For each panel K of up to 64 vertices, the rows
 * D[K, .] are broadcast down the columns of ranks, and the columns D[., K] along the rows of ranks.
 * Every rank closes D[K, K], and then takes in the paths through K with two min-plus products:
 *
 *     D = min(D, D[., K] (D[K, K]* D[K, .]))
 *
 * So a rank computes 2 n^3 / p operations, and on square tiles receives 2 n^2 / sqrt p elements. */
#include "kernels/floyd/floyd.h"

#include <math.h>
#include <string.h>

#include "mpi/collective.h"
#include "mpi/kernels/kernels.h"

enum { TILE_CELLS = PL_TILE * PL_TILE, PIECE = 64 };

/* A matrix as contiguous tiles, row by row. The cells that fill up the last ones have no edges. */
typedef struct {
    parlab_array cells;
    int64_t down, across; /* in tiles */
} tiled;

typedef struct {
    pl_distributed_job *job;
    pl_range rows, cols; /* this rank's */
    tiled own, row_panel;
    tiled column_panel; /* with D[K, K] as one more tile at its end */
} paths;

static int64_t cell_at(const tiled *matrix, int64_t row, int64_t col) {
    return (row / PL_TILE * matrix->across + col / PL_TILE) * TILE_CELLS + row % PL_TILE * PL_TILE +
           col % PL_TILE;
}

static char *address(const tiled *matrix, int64_t row, int64_t col) {
    return (char *)matrix->cells.data +
           cell_at(matrix, row, col) * (int64_t)pl_dtype_size(matrix->cells.dtype);
}

static char *tile(const tiled *matrix, int64_t down, int64_t across) {
    return address(matrix, down * PL_TILE, across * PL_TILE);
}

static void remove_edges(const tiled *matrix) {
    for (int64_t i = 0; i < matrix->cells.length && matrix->cells.dtype == PARLAB_F64; i++)
        ((double *)matrix->cells.data)[i] = INFINITY;
    for (int64_t i = 0; i < matrix->cells.length && matrix->cells.dtype == PARLAB_F32; i++)
        ((float *)matrix->cells.data)[i] = INFINITY;
}

/* Copies a rectangle to `to`, where it starts at row `top` and column 0. */
static void copy_cells(const tiled *from, pl_range rows, pl_range cols, const tiled *to,
                       int64_t top) {
    size_t size = pl_dtype_size(from->cells.dtype);
    for (int64_t row = rows.first; row < rows.end; row++) {
        for (int64_t col = cols.first, run; col < cols.end; col += run) {
            int64_t to_col = col - cols.first;
            run = pl_min(cols.end - col, PL_TILE - pl_max(col % PL_TILE, to_col % PL_TILE));
            memcpy(address(to, top + row - rows.first, to_col), address(from, row, col),
                   (size_t)run * size);
        }
    }
}

static void copy_part(const paths *self, const parlab_array *part, bool is_storing) {
    size_t size = pl_dtype_size(part->dtype);
    for (int64_t row = 0; row < part->rows; row++) {
        for (int64_t col = 0; col < part->cols; col += PL_TILE) {
            char *in_part = (char *)part->data + (size_t)(row * part->cols + col) * size,
                 *in_tile = address(&self->own, row, col);
            memcpy(is_storing ? in_part : in_tile, is_storing ? in_tile : in_part,
                   (size_t)pl_min(PL_TILE, part->cols - col) * size);
        }
    }
}

static pl_status load(paths *self, pl_error *error) {
    const parlab_array *d = &self->job->in[0].part;
    pl_scalar is_bad = {0};
    for (int64_t i = 0; i < d->length; i++)
        is_bad.integer |= !(pl_array_get(d, i).real > -INFINITY);
    remove_edges(&self->own);
    copy_part(self, d, false);
    for (int64_t vertex = pl_max(self->rows.first, self->cols.first);
         vertex < pl_min(self->rows.end, self->cols.end); vertex++) {
        int64_t cell = cell_at(&self->own, vertex - self->rows.first, vertex - self->cols.first);
        if (pl_array_get_real(&self->own.cells, cell) > 0)
            pl_array_set_real(&self->own.cells, cell, 0);
    }
    pl_wait_for_all(self->job->group);
    is_bad =
        pl_combine_scalar(self->job->group, (pl_combining){PL_OR, PL_TO_ALL, 0}, false, is_bad);
    return is_bad.integer ? pl_fail_bad_weight(error) : PL_OK;
}

static void broadcast(const paths *self, pl_line line, int root, const tiled *panel) {
    pl_broadcast_along(
        self->job->group, line, root,
        pl_contiguous_block(panel->cells.data, (int64_t)pl_array_bytes(&panel->cells)));
}

static void share_panels(const paths *self, pl_range panel) {
    const pl_distributed *d = &self->job->out;
    int rank = self->job->group->rank, down = (int)pl_loop_owner(&d->grid.down, panel.first),
        across = (int)pl_loop_owner(&d->grid.across, panel.first);
    if (rank / d->grid.across.p == down) {
        remove_edges(&self->row_panel);
        copy_cells(&self->own, pl_relative(panel, self->rows.first),
                   (pl_range){0, pl_length(self->cols)}, &self->row_panel, 0);
    }
    broadcast(self, pl_column_of_ranks(d, rank), down, &self->row_panel);
    if (rank % d->grid.across.p == across) {
        pl_range cols = pl_relative(panel, self->cols.first);
        remove_edges(&self->column_panel);
        copy_cells(&self->own, (pl_range){0, pl_length(self->rows)}, cols, &self->column_panel, 0);
        copy_cells(&self->row_panel, (pl_range){0, pl_length(panel)}, cols, &self->column_panel,
                   self->own.down * PL_TILE);
    }
    broadcast(self, pl_row_of_ranks(d, rank), across, &self->column_panel);
}

static void relax(const paths *self, pl_relaxation now, pl_relaxation next) {
    PL_FOR_CHOSEN_ISA(pl_relax_tile)(self->own.cells.dtype, now, next);
}

static pl_relaxation in_row_panel(const paths *self, int64_t across) {
    char *own = tile(&self->row_panel, 0, across);
    return (pl_relaxation){own, tile(&self->column_panel, self->own.down, 0), own};
}

static pl_relaxation in_own(const paths *self, int64_t index) {
    int64_t down = index / self->own.across, across = index % self->own.across;
    return (pl_relaxation){tile(&self->own, down, across), tile(&self->column_panel, down, 0),
                           tile(&self->row_panel, 0, across)};
}

static void relax_row_panel(void *context, int worker, pl_range tiles) {
    (void)worker;
    for (int64_t i = tiles.first; i < tiles.end; i++)
        relax(context, in_row_panel(context, i), in_row_panel(context, i + 1));
}

static void relax_own(void *context, int worker, pl_range tiles) {
    (void)worker;
    for (int64_t i = tiles.first; i < tiles.end; i++)
        relax(context, in_own(context, i), in_own(context, i + 1));
}

static pl_status run_round(paths *self, pl_range panel, pl_error *error) {
    share_panels(self, panel);
    char *diagonal = tile(&self->column_panel, self->own.down, 0);
    pl_relaxation closing = {diagonal, diagonal, diagonal};
    relax(self, closing, closing);
    for (int64_t i = 0; i < pl_length(panel); i++) {
        int64_t cell = cell_at(&self->column_panel, self->own.down * PL_TILE + i, i);
        self->job->is_refused = pl_array_get_real(&self->column_panel.cells, cell) < 0;
        if (self->job->is_refused)
            return pl_fail_negative_cycle(error, panel.first + i);
    }
    const pl_team *team = self->job->local->team;
    pl_status status = pl_team_for(team, self->own.across, PIECE, relax_row_panel, self, error);
    return status != PL_OK ? status
                           : pl_team_for(team, self->own.down * self->own.across, PIECE, relax_own,
                                         self, error);
}

static tiled tiled_layout(parlab_dtype dtype, int64_t down, int64_t across) {
    return (tiled){pl_vector_layout(dtype, down * across * TILE_CELLS), down, across};
}

static pl_status make_room(paths *self, pl_error *error) {
    const parlab_array *part = &self->job->out.part;
    int64_t down = pl_ceil_div(part->rows, PL_TILE), across = pl_ceil_div(part->cols, PL_TILE);
    self->own = tiled_layout(part->dtype, down, across);
    self->row_panel = tiled_layout(part->dtype, 1, across);
    self->column_panel = tiled_layout(part->dtype, down + 1, 1);
    size_t own = pl_array_bytes(&self->own.cells), row = pl_array_bytes(&self->row_panel.cells);
    pl_workspace *workspace = self->job->local->workspace;
    pl_status status = pl_workspace_reserve(
        workspace, (double)(own + row + pl_array_bytes(&self->column_panel.cells)), error);
    if (status == PL_OK) {
        self->own.cells.data = workspace->data;
        self->row_panel.cells.data = (char *)workspace->data + own;
        self->column_panel.cells.data = (char *)workspace->data + own + row;
    }
    return status;
}

static pl_status run(pl_distributed_job *job, pl_error *error) {
    if (job->group->size == 1) {
        pl_status status = job->local->variant->run(job->local, error);
        job->is_refused = status == PL_SYSTEM;
        return status;
    }
    const pl_grid *grid = &job->out.grid;
    paths self = {job, .rows = pl_rows_of(&job->out, job->group->rank),
                  .cols = pl_cols_of(&job->out, job->group->rank)};
    pl_status status = make_room(&self, error);
    if (status == PL_OK)
        status = load(&self, error);
    for (pl_range panel = {0, 0}; status == PL_OK && panel.end < grid->down.count;) {
        panel = pl_next_panel(&grid->down, &grid->across, panel.end, PL_TILE);
        status = run_round(&self, panel, error);
    }
    if (status == PL_OK)
        copy_part(&self, &job->out.part, true);
    return status;
}

const pl_mpi_kernel pl_mpi_floyd = {.run = run};
