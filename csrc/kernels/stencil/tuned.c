/* The tuned blur and Jacobi: temporal blocking. The grid crosses the memory bus once for many
 * steps.
 *
 * The grid is cut into tall tiles, each with a halo as wide as the number of steps. A step spoils
 * one more ring of the halo, and the tile itself stays right. A tile flows through all the steps a
 * band of rows at a time, in L1 cache. Each step remembers the last two rows that it was given, so
 * the band comes out one row higher than it went in.
 *
 * The boundary only decides what the halo is filled with: a clamped grid steps exactly like one
 * that is mirrored at its edges. */
#include <string.h>

#include "kernels/stencil/stencil.h"

/* Narrow rows keep a band in L1 cache. A few steps cannot hide the fetching of such rows, so they
 * take long ones, which the processor prefetches by itself. */
static int64_t widest_row_bytes(const pl_job *job) {
    return pl_steps_of(job) <= PL_BAND_ROWS ? 32768 : 2048;
}

/* A row on its way to be folded, a worker's band, and two rows for each step. */
static int64_t scratch_bytes(const pl_job *job) {
    int64_t halos = 2 * pl_min(pl_steps_of(job), PL_MOST_STEPS_PER_PASS);
    int64_t row_bytes = pl_min(widest_row_bytes(job),
                               (job->out->cols + halos) * (int64_t)pl_dtype_size(job->out->dtype));
    return (1 + PL_BAND_ROWS + halos) * (pl_round_up(row_bytes, PL_CACHE_LINE) + PL_CACHE_LINE);
}

typedef struct {
    const pl_stencil_pass *pass;
    int64_t top, left, rows, cols; /* the cells to write */
    int64_t element_bytes, down, across, row_bytes;
} tiling;

static tiling plan_tiles(const pl_stencil_pass *pass, pl_range rows, pl_range cols) {
    int64_t halos = 2 * pass->steps, p = pass->job->team->p;
    tiling self = {pass,
                   rows.first,
                   cols.first,
                   rows.end - rows.first,
                   cols.end - cols.first,
                   (int64_t)pl_dtype_size(pass->job->out->dtype),
                   .down = 1};
    self.across = pl_ceil_div(self.cols, widest_row_bytes(pass->job) / self.element_bytes - halos);
    int64_t lines = pl_ceil_div((pl_ceil_div(self.cols, self.across) + halos) * self.element_bytes,
                                PL_CACHE_LINE);
    self.row_bytes = (lines | 1) * PL_CACHE_LINE; /* odd, so that rows fall into different sets */
    while (self.down * self.across % p != 0 && self.down * self.across < 16 * p &&
           self.down < self.rows)
        self.down++;
    return self;
}

/* The index within [0, count) that stands for any `i`. */
static int64_t source_index(int64_t i, int64_t count, pl_boundary boundary) {
    if (i >= 0 && i < count)
        return i;
    int64_t period = boundary == PL_WRAP ? count : 2 * count;
    int64_t phase = (i % period + period) % period;
    return phase < count ? phase : period - 1 - phase;
}

/* One coordinate of a cell: the side of the grid that holds it, its index there, and the extent of
 * that side. */
typedef struct {
    int side;
    int64_t index, count;
} position;

/* A band may reach past the halo. Those rows are spoilt anyway, so any will do. */
static inline position locate(const pl_job *job, int64_t i, int64_t count, bool is_row) {
    int side = i < 0 ? PL_BEFORE : i < count ? PL_INSIDE : PL_AFTER;
    const pl_halo *halo = job->halo;
    if (side == PL_INSIDE || halo == NULL ||
        (is_row ? halo->blocks[side][PL_INSIDE] : halo->blocks[PL_INSIDE][side]) == NULL)
        return (position){PL_INSIDE, source_index(i, count, pl_boundary_of(job)), count};
    int64_t index = side == PL_BEFORE ? i + halo->depth : i - count;
    return (position){side, pl_min(pl_max(index, 0), halo->depth - 1), halo->depth};
}

static inline const char *find_cell(const pl_job *job, const void *grid, int64_t row, int64_t col,
                                    int64_t element_bytes) {
    position down = locate(job, row, job->out->rows, true),
             across = locate(job, col, job->out->cols, false);
    if (down.side != PL_INSIDE || across.side != PL_INSIDE)
        grid = job->halo->blocks[down.side][across.side];
    return (const char *)grid + (down.index * across.count + across.index) * element_bytes;
}

const void *pl_find_cell(const pl_job *job, const void *grid, int64_t row, int64_t col) {
    return find_cell(job, grid, row, col, (int64_t)pl_dtype_size(job->out->dtype));
}

static void load_row(const tiling *self, int64_t row, pl_range cols, char *to) {
    int64_t width = self->pass->job->out->cols, size = self->element_bytes;
    for (int64_t col = cols.first, run; col < cols.end; col += run) {
        run = col >= 0 && col < width ? pl_min(cols.end, width) - col : 1;
        memcpy(to + (col - cols.first) * size,
               find_cell(self->pass->job, self->pass->from, row, col, size), (size_t)(run * size));
    }
}

static void load_band(const tiling *self, int64_t top, pl_range cols, const pl_band *band) {
    char *spare = band->rows - band->row_bytes;
    for (int64_t i = 0; i < PL_BAND_ROWS; i++) {
        char *row = band->rows + i * band->row_bytes;
        load_row(self, top + i, cols, band->is_folded ? spare : row);
        if (band->is_folded)
            PL_FOR_CHOSEN_ISA(pl_fold_row)(self->pass->job, row, spare, band->row_bytes, false);
    }
}

static void store_band(const tiling *self, int64_t top, pl_range rows, pl_range cols,
                       const pl_band *band) {
    int64_t size = self->element_bytes, end = pl_min(top + PL_BAND_ROWS, rows.end);
    char *spare = band->rows - band->row_bytes;
    for (int64_t row = pl_max(top, rows.first); row < end; row++) {
        const char *from = band->rows + (row - top) * band->row_bytes;
        if (band->is_folded)
            PL_FOR_CHOSEN_ISA(pl_fold_row)(self->pass->job, spare, from, band->row_bytes, true);
        memcpy((char *)self->pass->to + (row * self->pass->job->out->cols + cols.first) * size,
               (band->is_folded ? spare : from) + self->pass->steps * size,
               (size_t)((cols.end - cols.first) * size));
    }
}

/* The steps fetch, a row each, what the next load and the next store will touch. */
static const char *row_to_fetch(const tiling *self, int64_t top, pl_range cols, int64_t step) {
    const pl_stencil_pass *pass = self->pass;
    int64_t row = step % PL_BAND_ROWS;
    if (step < PL_BAND_ROWS)
        return find_cell(pass->job, pass->to, top - pass->steps + row, cols.first,
                         self->element_bytes);
    return find_cell(pass->job, pass->from, top + PL_BAND_ROWS + row,
                     pl_max(0, cols.first - pass->steps), self->element_bytes);
}

static void step_tile(const tiling *self, pl_range rows, pl_range cols, char *scratch) {
    enum { WORTH_FOLDING = 5 }; /* steps */
    const pl_job *job = self->pass->job;
    pl_band_step *step_band = PL_FOR_CHOSEN_ISA(pl_step_band);
    int64_t halo = self->pass->steps, row_bytes = self->row_bytes;
    pl_band band = {scratch + row_bytes, row_bytes,
                    halo >= WORTH_FOLDING && row_bytes >= PL_LEAST_FOLDED_BYTES};
    char *remembered = band.rows + PL_BAND_ROWS * row_bytes;
    memset(scratch, 0, (size_t)((1 + PL_BAND_ROWS + 2 * halo) * row_bytes));
    for (int64_t top = rows.first - halo;
         top < rows.end + halo && !pl_stop_requested(&job->team->stop); top += PL_BAND_ROWS) {
        load_band(self, top, (pl_range){cols.first - halo, cols.end + halo}, &band);
        for (int64_t step = 0; step < halo; step++)
            step_band(job, &band, remembered + 2 * step * row_bytes,
                      row_to_fetch(self, top, cols, step));
        store_band(self, top - halo, rows, cols, &band);
    }
}

static pl_range share(int64_t first, int64_t count, int64_t parts, int64_t part) {
    pl_range range = pl_block_range(count, parts, part);
    return (pl_range){first + range.first, first + range.end};
}

static void step_tiles(void *context, int worker, pl_range tiles) {
    const tiling *self = context;
    for (int64_t tile = tiles.first; tile < tiles.end; tile++)
        step_tile(self, share(self->top, self->rows, self->down, tile / self->across),
                  share(self->left, self->cols, self->across, tile % self->across),
                  (char *)self->pass->scratch + worker * scratch_bytes(self->pass->job));
}

pl_status pl_step_rectangle(const pl_stencil_pass *pass, pl_range rows, pl_range cols,
                            pl_error *error) {
    if (rows.first == rows.end || cols.first == cols.end)
        return PL_OK;
    tiling self = plan_tiles(pass, rows, cols);
    return pl_team_for(pass->job->team, self.down * self.across, 1, step_tiles, &self, error);
}

static pl_status tuned_pass(pl_stencil_pass *pass, pl_error *error) {
    const parlab_array *grid = pass->job->out;
    return pl_step_rectangle(pass, (pl_range){0, grid->rows}, (pl_range){0, grid->cols}, error);
}

/* A halo must stay small beside its tile. */
int64_t pl_steps_per_pass(int64_t rows, int64_t cols) {
    return pl_min(PL_MOST_STEPS_PER_PASS, 1 + pl_min(rows, cols) / 12);
}

double pl_tuned_scratch_bytes(const pl_job *job) {
    return (double)scratch_bytes(job) * job->team->p;
}

pl_status pl_stencil_tuned(pl_job *job, pl_error *error) {
    int64_t depth = pl_steps_per_pass(job->out->rows, job->out->cols);
    return pl_run_passes(job, pl_ceil_div(pl_steps_of(job), depth), pl_tuned_scratch_bytes(job),
                         tuned_pass, error);
}
