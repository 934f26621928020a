/* The plain loops. Every step carries the whole grid through the memory bus, into a second buffer.
 */
#include "kernels/stencil/stencil.h"

#define STEP_ROW(dtype, T, TOTAL, field)                                                           \
    static void step_row_##dtype(const pl_stencil_pass *pass, int64_t row, pl_range cols) {        \
        const pl_job *job = pass->job;                                                             \
        int64_t rows = job->out->rows, width = job->out->cols;                                     \
        const T *here = (const T *)pass->from + row * width;                                       \
        const T *above =                                                                           \
            (const T *)pass->from + pl_neighbour(row - 1, rows, pl_boundary_of(job)) * width;      \
        const T *below =                                                                           \
            (const T *)pass->from + pl_neighbour(row + 1, rows, pl_boundary_of(job)) * width;      \
        for (int64_t c = cols.first; c < cols.end; c++) {                                          \
            int64_t l = pl_neighbour(c - 1, width, pl_boundary_of(job));                           \
            int64_t r = pl_neighbour(c + 1, width, pl_boundary_of(job));                           \
            T next;                                                                                \
            if (job->mode == PL_BLUR) {                                                            \
                next = (above[l] + above[c] + above[r] + here[l] + here[c] + here[r] + below[l] +  \
                        below[c] + below[r]) /                                                     \
                       9;                                                                          \
            } else if (job->mode == PL_JACOBI) {                                                   \
                next = ((above[c] + below[c]) + (here[l] + here[r])) / 4;                          \
            } else {                                                                               \
                int alive = !!above[l] + !!above[c] + !!above[r] + !!here[l] + !!here[r] +         \
                            !!below[l] + !!below[c] + !!below[r];                                  \
                next = alive == 3 || (alive == 2 && here[c] != 0);                                 \
            }                                                                                      \
            ((T *)pass->to)[row * width + c] = next;                                               \
        }                                                                                          \
    }
PL_FOR_EACH_DTYPE(STEP_ROW)

static void step_row(const pl_stencil_pass *pass, int64_t row, pl_range cols) {
#define CASE(dtype, T, TOTAL, field)                                                               \
    case dtype:                                                                                    \
        step_row_##dtype(pass, row, cols);                                                         \
        break;
    switch (pass->job->out->dtype) { PL_FOR_EACH_DTYPE(CASE) }
}

enum { PIECE = 1 << 17 };

static void step_rows(void *context, int worker, pl_range rows) {
    (void)worker;
    const pl_stencil_pass *pass = context;
    for (int64_t row = rows.first; row < rows.end; row++)
        step_row(pass, row, (pl_range){0, pass->job->out->cols});
}

static pl_status pass_by_rows(pl_stencil_pass *pass, pl_error *error) {
    const parlab_array *out = pass->job->out;
    return pl_team_for(pass->job->team, out->rows, PIECE / out->cols, step_rows, pass, error);
}

pl_status pl_stencil_by_rows(pl_job *job, pl_error *error) {
    return pl_run_passes(job, pl_steps_of(job), 0, pass_by_rows, error);
}

typedef struct {
    const pl_stencil_pass *pass;
    int64_t row;
} one_row;

static void step_columns(void *context, int worker, pl_range cols) {
    (void)worker;
    const one_row *self = context;
    step_row(self->pass, self->row, cols);
}

/* A parallel region for each row, which is why the outer loop is usually the better one. */
static pl_status pass_by_columns(pl_stencil_pass *pass, pl_error *error) {
    pl_status status = PL_OK;
    for (one_row self = {pass, 0}; status == PL_OK && self.row < pass->job->out->rows; self.row++)
        status =
            pl_team_for(pass->job->team, pass->job->out->cols, PIECE, step_columns, &self, error);
    return status;
}

pl_status pl_stencil_by_columns(pl_job *job, pl_error *error) {
    return pl_run_passes(job, pl_steps_of(job), 0, pass_by_columns, error);
}

static void step_own_part_of_row(const pl_stencil_pass *pass, const pl_grid *grid, int worker,
                                 int64_t row) {
    if (grid->map != NULL) {
        for (int64_t col = 0; col < grid->across.count; col++)
            if (pl_grid_owner(grid, row, col) == worker)
                step_row(pass, row, (pl_range){col, col + 1});
    } else if (pl_loop_owner(&grid->down, row) == worker / grid->across.p) {
        int64_t across = worker % grid->across.p, ranges = pl_loop_ranges(&grid->across, across);
        for (int64_t k = 0; k < ranges; k++)
            step_row(pass, row, pl_loop_range(&grid->across, across, k));
    }
}

static void step_own_cells(void *context, pl_worker *worker) {
    const pl_stencil_pass *pass = context;
    const pl_job *job = pass->job;
    pl_setting given = job->options[PL_STENCIL_PARTITION];
    pl_grid grid = given.partition.grid != NULL
                       ? *given.partition.grid
                       : pl_split_grid(given.partition.scheme, job->out->rows, job->out->cols,
                                       job->team->p, 1, 1);
    for (int64_t row = 0; row < job->out->rows && !pl_stop_requested(&job->team->stop); row++)
        step_own_part_of_row(pass, &grid, worker->index, row);
}

static pl_status pass_by_partition(pl_stencil_pass *pass, pl_error *error) {
    return pl_team_run(pass->job->team, step_own_cells, pass, error);
}

pl_status pl_stencil_by_partition(pl_job *job, pl_error *error) {
    return pl_run_passes(job, pl_steps_of(job), 0, pass_by_partition, error);
}
