/* A compiled kernel on threads. A schedule deals the values of i, and a partition the cells. */
#include <setjmp.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>

#include "base/clock.h"
#include "kernels/compiled/compiled.h"

/* The iterations between two looks for a stop. Where they may take any time, a worker starts with
 * one, and finds by the clock how many take about PIECE_SECONDS. */
enum { PLAIN_PIECE = 1 << 16, LONGEST_TIMED_PIECE = 1 << 12 };
static const double PIECE_SECONDS = 1e-3;

typedef struct {
    alignas(PL_CACHE_LINE) pl_scalar result;
    int64_t piece, since_look;
} worker_state;

/* The caller has only just written a call's parts, so each cache line of them that a worker reads
 * is a trip to another core. A short loop would wait for them all, so here they lie side by side.
 */
typedef struct {
    alignas(PL_CACHE_LINE) pl_team team;
    atomic_bool has_ended, has_failed;
    bool has_loops;
    pl_compiled_loop *loop; /* NULL where `run` stands for it */
    worker_state *workers;
    pl_indices indices;
    const int64_t *sizes; /* they follow the arguments that there are */
    pl_argument arguments[2 * PL_MOST_PARAMETERS];
    const pl_stop *stop;
    pl_piece_runner *run;
    void *context;
    pl_grid grid;
    int64_t origin[2]; /* the indices of the grid's first cell */
    pl_fault fault;    /* the first */
} execution;

typedef struct {
    jmp_buf jump;
    execution *self;
} way_out;

static _Thread_local way_out *exit_of_loop;

void pl_leave_loop(const pl_fault *fault) {
    if (!atomic_exchange(&exit_of_loop->self->has_failed, true))
        exit_of_loop->self->fault = *fault;
    exit_of_loop->self->has_ended = true;
    _longjmp(exit_of_loop->jump, 1);
}

static bool should_stop(const void *context) {
    const execution *self = context;
    return self->has_ended;
}

static void run_loop(execution *self, const pl_indices *indices, pl_scalar *result) {
    way_out out;
    out.self = self;
    exit_of_loop = &out;
    if (_setjmp(out.jump) == 0)
        self->loop(self->arguments, self->sizes, indices, result);
    exit_of_loop = NULL;
}

static void run_piece(execution *self, worker_state *worker, const pl_indices *piece) {
    int64_t iterations = pl_index_count(piece, 0) * pl_index_count(piece, 1);
    bool is_timed = self->has_loops && 2 * iterations > worker->piece;
    double start = is_timed ? pl_clock() : 0;
    if (self->loop != NULL)
        run_loop(self, piece, &worker->result);
    else if (!self->run(self->context, (int)(worker - self->workers), piece, &worker->result))
        self->has_ended = true;
    worker->since_look += iterations;
    if (worker->since_look >= worker->piece) {
        worker->since_look = 0;
        if (pl_stop_requested(self->stop))
            self->has_ended = true;
    }
    if (is_timed && pl_clock() - start < PIECE_SECONDS)
        worker->piece = pl_min(4 * worker->piece, LONGEST_TIMED_PIECE);
    else if (is_timed)
        worker->piece = pl_max(1, worker->piece / 4);
}

/* A piece is some whole rows, or a part of one. */
static void run_block(execution *self, int number, pl_indices block) {
    worker_state *worker = &self->workers[number];
    int64_t width = pl_index_count(&block, 1), i = block.first[0], j = block.first[1];
    while (i < block.end[0] && j < block.end[1] && !should_stop(self)) {
        int64_t rows = j == block.first[1] ? pl_max(1, worker->piece / width) : 1;
        pl_indices piece = {
            {i, j}, {pl_min(i + rows, block.end[0]), pl_min(j + worker->piece, block.end[1])}};
        run_piece(self, worker, &piece);
        bool ends_row = piece.end[1] == block.end[1];
        i = ends_row ? piece.end[0] : i;
        j = ends_row ? block.first[1] : piece.end[1];
    }
}

static void run_rows(void *context, int worker, pl_range rows) {
    execution *self = context;
    pl_indices block = self->indices;
    block.end[0] = block.first[0] + rows.end;
    block.first[0] += rows.first;
    run_block(self, worker, block);
}

/* Those of the grid's cells that are among the indices. */
static void run_cells(execution *self, int worker, pl_range rows, pl_range cols) {
    pl_indices block = self->indices;
    pl_range ranges[] = {rows, cols};
    for (int i = 0; i < 2; i++) {
        block.first[i] = pl_max(block.first[i], self->origin[i] + ranges[i].first);
        block.end[i] = pl_min(block.end[i], self->origin[i] + ranges[i].end);
    }
    run_block(self, worker, block);
}

static void run_mapped_cells(void *context, pl_worker *worker) {
    execution *self = context;
    int64_t cols = self->grid.across.count;
    for (int64_t row = 0; row < self->grid.down.count && !should_stop(self); row++) {
        const int32_t *owners = self->grid.map + row * cols;
        for (pl_range run = {0, 1}; run.end <= cols; run.end++) {
            if (run.end < cols && owners[run.end] == owners[run.first])
                continue;
            if (owners[run.first] == worker->index)
                run_cells(self, worker->index, (pl_range){row, row + 1}, run);
            run.first = run.end;
        }
    }
}

static void run_tiles(void *context, pl_worker *worker) {
    execution *self = context;
    const pl_loop *down = &self->grid.down, *across = &self->grid.across;
    int64_t row = worker->index / across->p, col = worker->index % across->p;
    for (int64_t k = 0; k < pl_loop_ranges(down, row) && !should_stop(self); k++)
        for (int64_t m = 0; m < pl_loop_ranges(across, col) && !should_stop(self); m++)
            run_cells(self, worker->index, pl_loop_range(down, row, k),
                      pl_loop_range(across, col, m));
}

static pl_status deal(execution *self, pl_setting given, pl_error *error) {
    const pl_indices *indices = &self->indices;
    int64_t rows = pl_index_count(indices, 0), cols = pl_index_count(indices, 1);
    if (!given.partition.is_given || rows == 0 || cols == 0)
        return pl_team_for(&self->team, cols > 0 ? rows : 0, INT64_MAX, run_rows, self, error);
    self->grid = given.partition.grid != NULL
                     ? *given.partition.grid
                     : pl_split_grid(given.partition.scheme, rows, cols, self->team.p, 1, 1);
    bool is_of_indices = self->grid.down.count == rows && self->grid.across.count == cols;
    for (int i = 0; i < 2; i++)
        self->origin[i] = is_of_indices ? indices->first[i] : 0;
    return pl_team_run(&self->team, self->grid.map != NULL ? run_mapped_cells : run_tiles, self,
                       error);
}

static bool has_dense_rows(const pl_compiled *compiled, const pl_binding *binding) {
    for (int i = 0; i < compiled->parameter_count; i++)
        if (compiled->parameters[i].rank > 0 && binding->views[i].col_stride != 1)
            return false;
    return true;
}

/* `self` has only its loop, or what stands for that. */
static pl_status execute(pl_job *job, execution *self, pl_error *error) {
    const pl_compiled *compiled = job->kernel->compiled;
    const pl_binding *binding = job->binding;
    int p = job->team->p;
    pl_status status = pl_workspace_reserve(job->workspace, 1.0 * p * sizeof(worker_state), error);
    if (status != PL_OK)
        return status;
    self->team = *job->team;
    self->team.stop = (pl_stop){should_stop, self};
    self->stop = &job->team->stop;
    atomic_init(&self->has_ended, pl_stop_requested(self->stop));
    atomic_init(&self->has_failed, false);
    self->has_loops = compiled->has_loops;
    self->workers = job->workspace->data;
    self->indices = binding->indices;
    size_t count = (size_t)compiled->parameter_count;
    memcpy(self->arguments, binding->arguments, count * sizeof(pl_argument));
    self->sizes = memcpy(self->arguments + count, binding->sizes,
                         (size_t)compiled->size_count * sizeof(int64_t));
    job->result = pl_empty_result(compiled);
    for (int worker = 0; worker < p; worker++)
        self->workers[worker] =
            (worker_state){job->result, compiled->has_loops ? 1 : PLAIN_PIECE, 0};

    status = deal(self, job->options[PL_COMPILED_PARTITION], error);
    if (self->has_failed)
        return pl_fail_at(&self->fault, error);
    for (int worker = 0; worker < p; worker++)
        job->result = pl_join_results(compiled, job->result, self->workers[worker].result);
    return status;
}

pl_status pl_run_compiled(pl_job *job, pl_error *error) {
    const pl_compiled *compiled = job->kernel->compiled;
    pl_checks checks = pl_choose_checks(job);
    execution self;
    self.loop =
        compiled->loops[has_dense_rows(compiled, job->binding) ? checks.level : PL_CHECK_ALL];
    pl_status status = execute(job, &self, error);
    if (status == PL_OK)
        pl_note_passed(job, checks);
    return status;
}

pl_status pl_run_pieces(pl_job *job, pl_piece_runner *run, void *context, pl_error *error) {
    execution self;
    self.loop = NULL;
    self.run = run;
    self.context = context;
    return execute(job, &self, error);
}
