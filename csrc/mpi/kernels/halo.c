#include "mpi/kernels/halo.h"

enum { NOBODY = -1 };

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
    if (job->out.part.length == 0 || (down == PL_INSIDE && across == PL_INSIDE))
        return NOBODY;
    const pl_grid *grid = &job->out.grid;
    int64_t rank = job->group->rank, width = grid->across.p;
    int64_t row = place_beside(&grid->down, rank / width, down, pl_boundary_of(job->local)),
            col = place_beside(&grid->across, rank % width, across, pl_boundary_of(job->local));
    return row == NOBODY || col == NOBODY ? NOBODY : (int)(row * width + col);
}

/* A halo must come from the nearest neighbours alone. */
static int64_t choose_depth(const pl_distributed_job *job) {
    const pl_grid *grid = &job->out.grid;
    int64_t rows = grid->down.count / busy_ranks(&grid->down),
            cols = grid->across.count / busy_ranks(&grid->across);
    return pl_max(1, job->halo > 0 ? pl_min(job->halo, pl_min(rows, cols))
                                   : pl_steps_per_pass(rows, cols));
}

static pl_range edge(int side, int64_t count, int64_t depth) {
    return (pl_range){side == PL_AFTER ? count - depth : 0, side == PL_BEFORE ? depth : count};
}

pl_rectangle pl_edge_cells(const pl_halo_exchange *self, int down, int across, int64_t depth) {
    const parlab_array *part = &self->job->out.part;
    return (pl_rectangle){edge(down, part->rows, depth), edge(across, part->cols, depth)};
}

pl_status pl_prepare_halo(pl_halo_exchange *self, const pl_distributed_job *job, parlab_dtype dtype,
                          pl_arena *arena, pl_error *error) {
    *self = (pl_halo_exchange){job, choose_depth(job), .exchange = {job->group, self->requests, 0}};
    for (int direction = 0; direction < PL_DIRECTIONS; direction++) {
        int down = direction / PL_SIDES, across = direction % PL_SIDES;
        pl_rectangle cells = pl_edge_cells(self, down, across, self->depth);
        self->neighbours[down][across] = find_neighbour(job, down, across);
        if (self->neighbours[down][across] != NOBODY)
            self->halo.blocks[down][across] = pl_arena_take(
                arena, pl_length(cells.rows) * pl_length(cells.cols), pl_dtype_size(dtype));
    }
    return arena->failed ? pl_fail(error, PL_NO_MEMORY, "not enough memory for the halo") : PL_OK;
}

void pl_start_halo(pl_halo_exchange *self, const parlab_array *grid, int64_t depth) {
    self->halo.depth = depth;
    for (int direction = 0; direction < PL_DIRECTIONS; direction++) {
        int down = direction / PL_SIDES, across = direction % PL_SIDES;
        int peer = self->neighbours[down][across];
        if (peer == NOBODY)
            continue;
        pl_rectangle cells = pl_edge_cells(self, down, across, depth);
        pl_block own = pl_block_of(grid, cells.rows, cells.cols);
        pl_block theirs =
            pl_contiguous_block(self->halo.blocks[down][across], own.rows * own.row_bytes);
        pl_start_receiving(&self->exchange, theirs, peer, PL_DIRECTIONS - 1 - direction);
        pl_start_sending(&self->exchange, own, peer, direction);
    }
}

/* The indices that need nothing from the neighbours before and after. */
static pl_range inner_range(int before, int after, int64_t count, int64_t steps) {
    int64_t first = before == NOBODY ? 0 : steps;
    return (pl_range){first, pl_max(first, after == NOBODY ? count : count - steps)};
}

pl_rectangle pl_inner_cells(const pl_halo_exchange *self, int64_t steps) {
    const parlab_array *part = &self->job->out.part;
    const int(*peers)[PL_SIDES] = self->neighbours;
    if (!self->job->overlap)
        return (pl_rectangle){{0, 0}, {0, 0}};
    return (pl_rectangle){
        inner_range(peers[PL_BEFORE][PL_INSIDE], peers[PL_AFTER][PL_INSIDE], part->rows, steps),
        inner_range(peers[PL_INSIDE][PL_BEFORE], peers[PL_INSIDE][PL_AFTER], part->cols, steps)};
}

void pl_frame(pl_rectangle inner, int64_t rows, int64_t cols, pl_rectangle frame[PL_FRAME_PIECES]) {
    frame[0] = (pl_rectangle){{0, inner.rows.first}, {0, cols}};
    frame[1] = (pl_rectangle){{inner.rows.end, rows}, {0, cols}};
    frame[2] = (pl_rectangle){inner.rows, {0, inner.cols.first}};
    frame[3] = (pl_rectangle){inner.rows, {inner.cols.end, cols}};
}

/* The tuned kernel sizes its scratch space by the job's steps. */
static pl_job job_of_one_pass(const pl_halo_exchange *self) {
    pl_job job = *self->job->local;
    job.options[PL_STENCIL_STEPS].integer = self->depth;
    return job;
}

static pl_status run_pass(pl_stencil_pass *given, pl_error *error) {
    pl_halo_exchange *self = given->job->context;
    pl_job job = job_of_one_pass(self);
    pl_stencil_pass pass = {&job, given->from, given->to, given->steps, given->scratch};
    parlab_array grid = *job.out;
    grid.data = (void *)pass.from;

    pl_rectangle inner = pl_inner_cells(self, pass.steps), frame[PL_FRAME_PIECES];
    pl_start_halo(self, &grid, pass.steps);
    pl_status status = pl_step_rectangle(&pass, inner.rows, inner.cols, error);
    pl_finish_exchange(&self->exchange);

    job.halo = &self->halo;
    pl_frame(inner, grid.rows, grid.cols, frame);
    for (int i = 0; status == PL_OK && i < PL_FRAME_PIECES; i++)
        status = pl_step_rectangle(&pass, frame[i].rows, frame[i].cols, error);
    return status;
}

pl_status pl_run_passes_with_halo(pl_halo_exchange *self, pl_error *error) {
    pl_job job = *self->job->local, one_pass = job_of_one_pass(self);
    job.context = self;
    return pl_run_passes(&job, pl_ceil_div(pl_steps_of(&job), self->depth),
                         pl_tuned_scratch_bytes(&one_pass), run_pass, error);
}
