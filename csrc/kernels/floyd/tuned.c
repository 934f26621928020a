/* Blocked Floyd-Warshall (Venkataraman, Sahni and Mukhopadhyaya, 2003). For each tile on the
 * diagonal: close it, relax the tiles of its row and column through it, and then all the others
 * through those. Nearly all the work is that last step, a min-plus product in cache. */
#include <math.h>
#include <string.h>

#include "kernels/floyd/floyd.h"

typedef struct {
    const pl_job *job;
    parlab_array tiled; /* a vector of all the tiles, and a spare one */
    int64_t side;       /* in tiles */
    int64_t k;
    bool storing;
} tiling;

static int64_t tile_start(const tiling *self, int64_t row, int64_t col) {
    return (row * self->side + col) * PL_TILE * PL_TILE;
}

static char *tile_at(const tiling *self, int64_t row, int64_t col) {
    return (char *)self->tiled.data +
           tile_start(self, row, col) * (int64_t)pl_dtype_size(self->tiled.dtype);
}

/* Copies between the matrix and the tiles. The vertices that fill up the last tiles have no edges.
 */
static void copy_tiles(void *context, int worker, pl_range tiles) {
    (void)worker;
    tiling *self = context;
    int64_t n = self->job->out->rows, size = (int64_t)pl_dtype_size(self->tiled.dtype);
    for (int64_t tile = tiles.first; tile < tiles.end; tile++) {
        int64_t row = tile / self->side, col = tile % self->side;
        int64_t height = pl_min(PL_TILE, n - row * PL_TILE),
                width = pl_min(PL_TILE, n - col * PL_TILE);
        for (int64_t cell = 0;
             !self->storing && pl_min(height, width) < PL_TILE && cell < (int64_t)PL_TILE * PL_TILE;
             cell++)
            pl_array_set_real(&self->tiled, tile_start(self, row, col) + cell, INFINITY);
        for (int64_t i = 0; i < height; i++) {
            char *in_matrix =
                (char *)self->job->out->data + ((row * PL_TILE + i) * n + col * PL_TILE) * size;
            char *in_tile = tile_at(self, row, col) + i * PL_TILE * size;
            memcpy(self->storing ? in_matrix : in_tile, self->storing ? in_tile : in_matrix,
                   (size_t)(width * size));
        }
    }
}

static void relax(const tiling *self, int64_t row, int64_t col) {
    PL_FOR_CHOSEN_ISA(pl_relax_tile)
    (self->tiled.dtype, tile_at(self, row, col), tile_at(self, row, self->k),
     tile_at(self, self->k, col));
}

static int64_t other_than_k(const tiling *self, int64_t index) {
    return index + (index >= self->k);
}

static void relax_cross(void *context, int worker, pl_range tiles) {
    (void)worker;
    const tiling *self = context;
    for (int64_t tile = tiles.first; tile < tiles.end; tile++) {
        int64_t other = other_than_k(self, tile / 2);
        relax(self, tile % 2 ? other : self->k, tile % 2 ? self->k : other);
    }
}

static void relax_rest(void *context, int worker, pl_range tiles) {
    (void)worker;
    const tiling *self = context;
    for (int64_t tile = tiles.first; tile < tiles.end; tile++)
        relax(self, other_than_k(self, tile / (self->side - 1)),
              other_than_k(self, tile % (self->side - 1)));
}

enum { PIECE = 64 };

static pl_status run_round(tiling *self, pl_error *error) {
    relax(self, self->k, self->k);
    for (int64_t i = 0; i < PL_TILE; i++)
        if (pl_array_get_real(&self->tiled,
                              tile_start(self, self->k, self->k) + i * (PL_TILE + 1)) < 0)
            return pl_fail_negative_cycle(error, self->k * PL_TILE + i);
    int64_t others = self->side - 1;
    pl_status status = pl_team_for(self->job->team, 2 * others, PIECE, relax_cross, self, error);
    return status != PL_OK
               ? status
               : pl_team_for(self->job->team, others * others, PIECE, relax_rest, self, error);
}

pl_status pl_floyd_tuned(pl_job *job, pl_error *error) {
    tiling self = {job, .side = pl_ceil_div(job->out->rows, PL_TILE)};
    int64_t tiles = self.side * self.side;
    self.tiled = pl_vector_layout(job->out->dtype, (tiles + 1) * PL_TILE * PL_TILE);
    pl_status status =
        pl_workspace_reserve(job->workspace, (double)pl_array_bytes(&self.tiled), error);
    self.tiled.data = job->workspace->data;
    if (status == PL_OK)
        status = pl_team_for(job->team, tiles, PIECE, copy_tiles, &self, error);
    for (; status == PL_OK && self.k < self.side; self.k++)
        status = run_round(&self, error);
    self.storing = true;
    return status != PL_OK ? status
                           : pl_team_for(job->team, tiles, PIECE, copy_tiles, &self, error);
}
