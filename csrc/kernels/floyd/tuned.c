/* Blocked Floyd-Warshall (Venkataraman, Sahni and Mukhopadhyaya, 2003). For each tile on the
 * diagonal: close it, relax the tiles of its row and column through it, and then all the others
 * through those. Nearly all the work is that last step, a min-plus product in cache.
 *
 * The first two steps have too few tiles for a large team, so each round looks ahead. It starts
 * with the next round's row and column, its cross, and ends with those two steps on them. */
#include <stdatomic.h>

#include "kernels/floyd/floyd.h"

typedef struct {
    const pl_job *job;
    pl_team team;
    parlab_array tiled; /* a vector of all the tiles */
    int64_t side;       /* in tiles */
    int64_t k;
    _Atomic int64_t unready; /* the tiles of the next cross that this round has yet to relax */
    _Atomic int64_t crossed; /* those that have been taken for the next round */
    atomic_bool has_bad_weight;
} tiling;

static int64_t tile_start(const tiling *self, int64_t row, int64_t col) {
    return (row * self->side + col) * PL_TILE * PL_TILE;
}

static char *tile_at(const tiling *self, int64_t row, int64_t col) {
    return (char *)self->tiled.data +
           tile_start(self, row, col) * (int64_t)pl_dtype_size(self->tiled.dtype);
}

static void load_tiles(void *context, int worker, pl_range tiles) {
    (void)worker;
    tiling *self = context;
    for (int64_t tile = tiles.first; tile < tiles.end; tile++) {
        int64_t row = tile / self->side, col = tile % self->side;
        if (!PL_FOR_CHOSEN_ISA(pl_load_tile)(tile_at(self, row, col), self->job->in[0],
                                             row * PL_TILE, col * PL_TILE))
            self->has_bad_weight = true;
    }
}

/* A tile, and the round that relaxes it. */
typedef struct {
    int64_t row, col, k;
} task;

static pl_relaxation tiles_of(const tiling *self, task of) {
    return (pl_relaxation){tile_at(self, of.row, of.col), tile_at(self, of.row, of.k),
                           tile_at(self, of.k, of.col)};
}

/* After the last round a tile goes to the result, while it is still in cache. */
static void relax(const tiling *self, task now, task next) {
    pl_relaxation tiles = tiles_of(self, now);
    PL_FOR_CHOSEN_ISA(pl_relax_tile)(self->tiled.dtype, tiles, tiles_of(self, next));
    if (now.k == self->side - 1)
        PL_FOR_CHOSEN_ISA(pl_store_tile)
    (tiles.c, self->job->out, now.row * PL_TILE, now.col * PL_TILE);
}

static void close_diagonal(const tiling *self, int64_t k) {
    relax(self, (task){k, k, k}, (task){k, k, k});
}

/* The rows or columns other than k, from the next one on. */
static int64_t after(const tiling *self, int64_t k, int64_t index) {
    return (k + 1 + index) % self->side;
}

static task in_cross(const tiling *self, int64_t k, int64_t index) {
    int64_t other = after(self, k, index / 2);
    return index % 2 ? (task){other, k, k} : (task){k, other, k};
}

/* The next round's row comes first, then its column, and then the others row by row. */
static task in_rest(const tiling *self, int64_t index) {
    int64_t k = self->k, others = self->side - 1, inner = index - (2 * others - 1);
    if (index < others)
        return (task){after(self, k, 0), after(self, k, index), k};
    if (inner < 0 || others == 1)
        return (task){after(self, k, index - others + 1), after(self, k, 0), k};
    return (task){after(self, k, 1 + inner / (others - 1)),
                  after(self, k, 1 + inner % (others - 1)), k};
}

static void relax_in_cross(tiling *self, int64_t k) {
    int64_t index = self->crossed++;
    relax(self, in_cross(self, k, index), in_cross(self, k, index + 1));
}

static void relax_cross(void *context, int worker, pl_range tiles) {
    (void)worker;
    tiling *self = context;
    for (int64_t tile = tiles.first; tile < tiles.end; tile++)
        relax_in_cross(self, self->k);
}

/* No worker waits: a tile of the next cross whose turn comes too early is left to its own round. */
static void relax_rest(void *context, int worker, pl_range tiles) {
    (void)worker;
    tiling *self = context;
    int64_t others = self->side - 1;
    for (int64_t tile = tiles.first; tile < tiles.end; tile++) {
        if (tile < others * others)
            relax(self, in_rest(self, tile), in_rest(self, tile + 1));
        else if (self->unready == 0)
            relax_in_cross(self, self->k + 1);
        if (tile == 0 && self->k < others)
            close_diagonal(self, self->k + 1);
        if (tile < 2 * others - 1)
            self->unready--;
    }
}

enum { PIECE = 64 };

static pl_status run_round(tiling *self, pl_error *error) {
    if (self->k == 0)
        close_diagonal(self, 0);
    for (int64_t i = 0; i < PL_TILE; i++)
        if (pl_array_get_real(&self->tiled,
                              tile_start(self, self->k, self->k) + i * (PL_TILE + 1)) < 0)
            return pl_fail_negative_cycle(error, self->k * PL_TILE + i);
    int64_t others = self->side - 1, left = 2 * others - self->crossed;
    pl_status status =
        left > 0 ? pl_team_for(&self->team, left, PIECE, relax_cross, self, error) : PL_OK;
    self->crossed = 0;
    self->unready = 2 * others - 1;
    int64_t tiles = others * others + (self->k < others ? 2 * others : 0);
    return status != PL_OK ? status
                           : pl_team_for(&self->team, tiles, PIECE, relax_rest, self, error);
}

pl_status pl_floyd_tuned(pl_job *job, pl_error *error) {
    tiling self = {job, *job->team, .side = pl_ceil_div(job->out->rows, PL_TILE)};
    self.team.halves_guided = true;
    int64_t tiles = self.side * self.side;
    self.tiled = pl_vector_layout(job->out->dtype, tiles * PL_TILE * PL_TILE);
    pl_status status =
        pl_workspace_reserve(job->workspace, (double)pl_array_bytes(&self.tiled), error);
    self.tiled.data = job->workspace->data;
    if (status == PL_OK)
        status = pl_team_for(&self.team, tiles, PIECE, load_tiles, &self, error);
    if (self.has_bad_weight)
        return pl_fail_bad_weight(error);
    for (; status == PL_OK && self.k < self.side; self.k++)
        status = run_round(&self, error);
    return status;
}
