/* The number of ways to place n queens on an n x n board so that none attacks another, by
 * backtracking. A task is one placing of the first few rows, and tasks differ widely in cost. */
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "kernels/kernel.h"

enum { MOST_QUEENS = 27, TUNED = 0, TEXTBOOK, ROWS_BETWEEN_STOPS = 9, ROWS_WORTH_A_TASK = 10 };

typedef struct {
    int n, task_rows;
    const pl_job *job;
    _Atomic int64_t solutions;
} board;

static bool is_safe(const int *columns, int row) {
    for (int above = 0; above < row; above++)
        if (columns[above] == columns[row] || abs(columns[above] - columns[row]) == row - above)
            return false;
    return true;
}

/* The queens of the rows before `row` are placed. */
// NOLINTNEXTLINE(misc-no-recursion): at most MOST_QUEENS deep
static int64_t complete_plainly(const board *self, int *columns, int row) {
    if (row == self->n)
        return 1;
    if (self->n - row > ROWS_BETWEEN_STOPS && pl_stop_requested(&self->job->team->stop))
        return 0;
    int64_t solutions = 0;
    for (columns[row] = 0; columns[row] < self->n; columns[row]++)
        solutions += is_safe(columns, row) ? complete_plainly(self, columns, row + 1) : 0;
    return solutions;
}

/* A bit for each column: those still free, and those that the two diagonals attack in this row. */
// NOLINTNEXTLINE(misc-no-recursion): at most MOST_QUEENS deep
static int64_t complete(const board *self, int rows_left, uint32_t free, uint32_t left,
                        uint32_t right) {
    uint32_t safe = free & ~(left | right);
    if (rows_left <= 1)
        return rows_left == 0 || safe != 0;
    if (rows_left > ROWS_BETWEEN_STOPS && pl_stop_requested(&self->job->team->stop))
        return 0;
    int64_t solutions = 0;
    for (; safe != 0; safe &= safe - 1) {
        uint32_t queen = safe & -safe;
        solutions +=
            complete(self, rows_left - 1, free ^ queen, (left | queen) << 1, (right | queen) >> 1);
    }
    return solutions;
}

/* The digits of a task's number, in base n, are the columns of its queens. */
static int64_t solve(const board *self, int task) {
    int columns[MOST_QUEENS];
    for (int row = self->task_rows - 1; row >= 0; row--, task /= self->n)
        columns[row] = task % self->n;
    uint32_t free = (1U << self->n) - 1, left = 0, right = 0;
    for (int row = 0; row < self->task_rows; row++) {
        if (!is_safe(columns, row))
            return 0;
        uint32_t queen = 1U << columns[row];
        free ^= queen;
        left = (left | queen) << 1;
        right = (right | queen) >> 1;
    }
    if (self->job->mode == TEXTBOOK)
        return complete_plainly(self, columns, self->task_rows);
    return 2 * complete(self, self->n - self->task_rows, free, left, right);
}

static void solve_tasks(void *context, int worker, pl_range tasks) {
    (void)worker;
    board *self = context;
    for (int64_t task = tasks.first; task < tasks.end; task++) {
        int64_t solutions = solve(self, (int)task);
        if (solutions > 0)
            self->solutions += solutions;
    }
}

static pl_status run_queens(pl_job *job, pl_error *error) {
    /* Four rows make thousands of tasks, which a small board would not repay. */
    int n = (int)job->size, task_rows = (int)pl_min(pl_max(n - ROWS_WORTH_A_TASK, 2), 4);
    board self = {n, task_rows, job, n < 2};
    /* The last tasks mirror the first, so the tuned variant counts one half twice. */
    int64_t tasks = n < 2 ? 0 : (int64_t)pow(n, task_rows) / (job->mode == TUNED ? 2 : 1);
    pl_status status = pl_team_for(job->team, tasks, 1, solve_tasks, &self, error);
    job->result.integer = self.solutions;
    return status;
}

static pl_status plan_queens(const pl_job *job, pl_plan *plan, pl_error *error) {
    *plan = (pl_plan){{.dtype = PARLAB_I64}, .unseen_seconds = 1e-12 * pow(5.7, (double)job->size)};
    return job->size <= MOST_QUEENS
               ? PL_OK
               : pl_fail(error, PL_INVALID, "n must be at most %d", MOST_QUEENS);
}

/* Sequence A000170 of the OEIS. Larger boards take hours, and are left unchecked. */
static pl_status verify_queens(const pl_job *job, pl_error *error) {
    static const int64_t known[] = {1,         1,          0,          0,       2,        10,
                                    4,         40,         92,         352,     724,      2680,
                                    14200,     73712,      365596,     2279184, 14772512, 95815104,
                                    666090624, 4968057848, 39029188884};
    return pl_verdict_on_result(
        (size_t)job->size >= PL_COUNT(known) || job->result.integer == known[job->size], error);
}

const pl_kernel pl_queens_kernel = {
    .name = "queens",
    .traits = PL_HAS_LOOP,
    .variants = {{"tuned", run_queens, TUNED}, {"textbook", run_queens, TEXTBOOK}},
    .default_scheme = PL_DYNAMIC,
    .plan = plan_queens,
    .verify = verify_queens,
    .default_n = 13,
};
