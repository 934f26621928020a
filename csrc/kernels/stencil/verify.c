#include <string.h>

#include "kernels/residual.h"
#include "kernels/stencil/stencil.h"

/* Both rules are linear, and on a vector of ones across they act down the columns alone: the sums
 * of the rows must follow a one-dimensional rule. The box is separable, so there any vector will do
 * once it has taken the same steps. */
static void step_vector(const pl_job *job, double *values, int64_t count, double *room) {
    double own = job->mode == PL_BLUR ? 1 : 2;
    for (int64_t step = 0; step < pl_steps_of(job); step++) {
        memcpy(room, values, (size_t)count * sizeof *room);
        for (int64_t i = 0; i < count; i++) {
            double sides = room[pl_neighbour(i - 1, count, pl_boundary_of(job))] +
                           room[pl_neighbour(i + 1, count, pl_boundary_of(job))];
            values[i] = (sides + own * room[i]) / (2 + own);
        }
    }
}

pl_status pl_verify_mean(const pl_job *job, pl_error *error) {
    const parlab_array *a = job->in[0];
    pl_residual residual;
    pl_status status = pl_start_residual(job, &residual, error);
    if (status != PL_OK)
        return status;
    for (int64_t col = 0; col < a->cols; col++)
        residual.first[col] = residual.probe[col] = job->mode == PL_BLUR ? residual.probe[col] : 1;
    step_vector(job, residual.first, a->cols, residual.second);
    pl_multiply_vector(a, residual.first, residual.second);
    step_vector(job, residual.second, a->rows, residual.first);
    return pl_check_residual(job, &residual, residual.second, 4 + 4 * (double)pl_steps_of(job),
                             error);
}

/* Steps rows [first, end) of `now` into `next`, by counting all nine cells of each box. */
static void step_life(const pl_job *job, const uint8_t *now, uint8_t *next, pl_range rows) {
    int64_t height = job->out->rows, cols = job->out->cols;
    for (int64_t cell = rows.first * cols; cell < rows.end * cols; cell++) {
        int box = 0;
        for (int64_t i = cell / cols - 1; i <= cell / cols + 1; i++)
            for (int64_t j = cell % cols - 1; j <= cell % cols + 1; j++)
                box += now[pl_neighbour(i, height, pl_boundary_of(job)) * cols +
                           pl_neighbour(j, cols, pl_boundary_of(job))];
        next[cell] = box == 3 || (box == 4 && now[cell]);
    }
}

/* Life has no shortcut, so this plays a few rows in the middle again, with all that they depend on.
 */
pl_status pl_verify_life(const pl_job *job, pl_error *error) {
    enum { CHECKED_ROWS = 4 };
    int64_t rows = job->out->rows, cols = job->out->cols, cells = job->out->length;
    pl_status status = pl_workspace_reserve(job->workspace, 2 * (double)cells, error);
    if (status != PL_OK)
        return status;
    uint8_t *grids[] = {job->workspace->data, (uint8_t *)job->workspace->data + cells};
    for (int64_t cell = 0; cell < cells; cell++)
        grids[0][cell] = pl_array_get_real(job->in[0], cell) != 0;
    pl_range checked = {rows / 2, pl_min(rows, rows / 2 + CHECKED_ROWS)};
    for (int64_t step = 0; step < pl_steps_of(job); step++) {
        if (pl_stop_requested(&job->team->stop))
            return pl_fail(error, PL_STOPPED, "interrupted");
        int64_t reach = pl_steps_of(job) - 1 - step;
        bool inside = checked.first - reach >= 0 && checked.end + reach <= rows;
        step_life(job, grids[step % 2], grids[1 - step % 2],
                  inside ? (pl_range){checked.first - reach, checked.end + reach}
                         : (pl_range){0, rows});
    }
    bool right = true;
    for (int64_t cell = checked.first * cols; cell < checked.end * cols; cell++)
        right = right && pl_array_get_real(job->out, cell) == grids[pl_steps_of(job) % 2][cell];
    return pl_verdict_on_result(right, error);
}
