/* Jacobi with deep halos. A rank gets a rim of h cells from its eight neighbours, and can then take
 * h steps alone, in one pass of the tuned kernel. That sends the same bytes as a rim of one cell
 * for each step, but for the corners, in an h-th of the messages.
 *
 * To overlap, it steps the cells that need no rim while the rim travels. */
#include "base/arena.h"
#include "kernels/stencil/stencil.h"
#include "mpi/collective.h"
#include "mpi/kernels/kernels.h"

enum { NOBODY = -1, DIRECTIONS = 9 };

typedef struct {
    pl_job job; /* first, so that a pass finds the rest from it */
    int64_t depth;
    bool overlap;
    int neighbours[PL_SIDES][PL_SIDES];
    pl_halo halo;
    pl_exchange exchange;
} stepping;

/* Ranks without cells are the last along their axis, and are nobody's neighbours. */
static int64_t busy_ranks(const pl_loop *axis) {
    return pl_max(1, pl_min(axis->p, axis->count));
}

/* Along an axis with one rank, the local kernel's own boundary is the right one. */
static int64_t place_beside(const pl_loop *axis, int64_t place, int side, pl_boundary boundary) {
    int64_t count = busy_ranks(axis), beside = place + side - PL_INSIDE;
    if (side == PL_INSIDE || (beside >= 0 && beside < count))
        return beside;
    return boundary == PL_WRAP && count > 1 ? (beside + count) % count : NOBODY;
}

static int find_neighbour(const pl_distributed_job *job, int down, int across) {
    const pl_grid *grid = &job->out.grid;
    int64_t rank = job->group->rank, width = grid->across.p;
    int64_t row = place_beside(&grid->down, rank / width, down, pl_boundary_of(&job->local)),
            col = place_beside(&grid->across, rank % width, across, pl_boundary_of(&job->local));
    bool is_centre = down == PL_INSIDE && across == PL_INSIDE;
    return row == NOBODY || col == NOBODY || is_centre ? NOBODY : (int)(row * width + col);
}

/* A rim must come from the nearest neighbours alone. */
static int64_t choose_depth(const pl_distributed_job *job) {
    const pl_grid *grid = &job->out.grid;
    int64_t rows = grid->down.count / busy_ranks(&grid->down),
            cols = grid->across.count / busy_ranks(&grid->across);
    return pl_max(1, job->halo > 0 ? pl_min(job->halo, pl_min(rows, cols))
                                   : pl_steps_per_pass(rows, cols));
}

/* The indices that a neighbour on this side needs. */
static pl_range edge(int side, int64_t count, int64_t depth) {
    return (pl_range){side == PL_AFTER ? count - depth : 0, side == PL_BEFORE ? depth : count};
}

static void start_exchange(stepping *self, const void *cells, int64_t depth) {
    parlab_array grid = *self->job.out;
    grid.data = (void *)cells;
    self->halo.depth = depth;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        int down = direction / PL_SIDES, across = direction % PL_SIDES;
        int peer = self->neighbours[down][across];
        if (peer == NOBODY)
            continue;
        pl_block own =
            pl_block_of(&grid, edge(down, grid.rows, depth), edge(across, grid.cols, depth));
        pl_block theirs =
            pl_contiguous_block(self->halo.blocks[down][across], own.rows * own.row_bytes);
        pl_start_receiving(&self->exchange, theirs, peer, DIRECTIONS - 1 - direction);
        pl_start_sending(&self->exchange, own, peer, direction);
    }
}

/* The indices that need nothing from the neighbours before and after. */
static pl_range sheltered(int before, int after, int64_t count, int64_t depth) {
    int64_t first = before == NOBODY ? 0 : depth;
    return (pl_range){first, pl_max(first, after == NOBODY ? count : count - depth)};
}

static pl_status step_with_exchange(pl_stencil_pass *given, pl_error *error) {
    stepping *self = (stepping *)given->job;
    pl_job job = self->job;
    job.options[PL_STENCIL_STEPS].integer = self->depth;
    pl_stencil_pass pass = {&job, given->from, given->to, given->steps, given->scratch};
    pl_range all_rows = {0, job.out->rows}, all_cols = {0, job.out->cols}, rows = {0, 0},
             cols = {0, 0};
    if (self->overlap) {
        rows = sheltered(self->neighbours[PL_BEFORE][PL_INSIDE],
                         self->neighbours[PL_AFTER][PL_INSIDE], all_rows.end, pass.steps);
        cols = sheltered(self->neighbours[PL_INSIDE][PL_BEFORE],
                         self->neighbours[PL_INSIDE][PL_AFTER], all_cols.end, pass.steps);
    }
    start_exchange(self, pass.from, pass.steps);
    pl_status status = pl_step_rectangle(&pass, rows, cols, error);
    pl_finish_exchange(&self->exchange);

    job.halo = &self->halo;
    const pl_range rest[][2] = {{{0, rows.first}, all_cols},
                                {{rows.end, all_rows.end}, all_cols},
                                {rows, {0, cols.first}},
                                {rows, {cols.end, all_cols.end}}};
    for (size_t i = 0; status == PL_OK && i < PL_COUNT(rest); i++)
        status = pl_step_rectangle(&pass, rest[i][0], rest[i][1], error);
    return status;
}

static void meet_neighbours(stepping *self, const pl_distributed_job *job, pl_arena *arena) {
    const parlab_array *part = &job->out.part;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        int down = direction / PL_SIDES, across = direction % PL_SIDES;
        int peer = part->length > 0 ? find_neighbour(job, down, across) : NOBODY;
        int64_t cells = pl_length(edge(down, part->rows, self->depth)) *
                        pl_length(edge(across, part->cols, self->depth));
        self->neighbours[down][across] = peer;
        self->halo.blocks[down][across] =
            peer == NOBODY ? NULL : pl_arena_take(arena, cells, pl_dtype_size(part->dtype));
    }
}

static pl_status find_residual(stepping *self, pl_distributed_job *job, pl_error *error) {
    start_exchange(self, self->job.out->data, 1);
    pl_finish_exchange(&self->exchange);
    self->job.halo = &self->halo;
    pl_status status = job->kernel->measure_result(&self->job, error);
    if (status != PL_OK)
        return status;
    pl_wait_for_all(job->group);
    job->local.result = pl_combine_scalar(job->group, (pl_combining){PL_GREATEST, PL_TO_ALL, 0},
                                          true, self->job.result);
    return PL_OK;
}

pl_status pl_distributed_jacobi(pl_distributed_job *job, pl_error *error) {
    PL_ARENA(arena);
    MPI_Request requests[2 * DIRECTIONS * PL_REQUESTS_PER_BLOCK];
    stepping self = {job->local, choose_depth(job), job->overlap,
                     .exchange = {job->group, requests, 0}};
    meet_neighbours(&self, job, &arena);
    if (arena.failed)
        return pl_fail(error, PL_NO_MEMORY, "not enough memory for the halo");
    pl_job one_pass = self.job;
    one_pass.options[PL_STENCIL_STEPS].integer = self.depth;
    pl_status status = pl_run_passes(&self.job, pl_ceil_div(pl_steps_of(&self.job), self.depth),
                                     pl_tuned_scratch_bytes(&one_pass), step_with_exchange, error);
    return status != PL_OK ? status : find_residual(&self, job, error);
}
