/* The tuned product on a team. Its rows, its columns and, where C is small, its sum over k are cut
 * into a part for each worker. The parts share no copies, so no worker waits for another.
 *
 * Cores differ in speed, by their kind or by what else runs on them. So a worker that has finished
 * its part helps with others. */
#include <math.h>
#include <string.h>

#include "kernels/matmul/blocks.h"

/* One side of the product, cut into parts of whole units. */
typedef struct {
    int64_t length, unit, parts;
} side;

typedef struct {
    pl_part whole;
    side rows, depth, cols;
    pl_blocking blocking;
    const pl_stop *stop;
    char *rooms;    /* for each worker's copies */
    char *partials; /* a C for each part of the depth but the first */
    pl_progress *progress;
    int64_t bands; /* its elements for each part; 0 if parts are not shared */
} division;

static int64_t units_of(const side *whole) {
    return pl_ceil_div(whole->length, whole->unit);
}

/* The first is the longest. */
static pl_range cut(const side *whole, int64_t parts, int64_t part) {
    if (parts == 1)
        return (pl_range){0, whole->length};
    pl_range units = pl_block_range(units_of(whole), parts, part);
    return (pl_range){units.first * whole->unit, pl_min(units.end * whole->unit, whole->length)};
}

/* The elements of a part of a matrix that is read from memory in runs. Starting a run wastes the
 * time of many more, unless the whole is so small that it may be in cache. */
static double elements_read(const pl_operand *matrix, double whole, double rows, double cols) {
    enum { CACHED = 1 << 20, FOR_RUN = 128 };
    bool is_by_rows = matrix->col_stride == 1;
    double runs = is_by_rows ? rows : cols, length = is_by_rows ? cols : rows;
    double pitch = (double)(is_by_rows ? matrix->row_stride : matrix->col_stride);
    return runs * (whole > CACHED && length < pitch ? length + FOR_RUN : length);
}

/* The time of the largest part, in multiply-adds. Fetching an element takes as long as some tens of
 * those, and more where it is packed or summed afterwards. */
static double cost_of(const division *self, int64_t down, int64_t deep, int64_t across) {
    enum { FOR_A = 8, FOR_B = 12, FOR_PARTIAL = 128, FOR_REGION = 50000 };
    double rows = (double)cut(&self->rows, down, 0).end;
    double depth = (double)cut(&self->depth, deep, 0).end;
    double cols = (double)cut(&self->cols, across, 0).end;
    double summing = deep > 1 ? FOR_PARTIAL * rows * cols + FOR_REGION : 0;
    const pl_part *all = &self->whole;
    double of_a = elements_read(&all->a, (double)(all->rows * all->depth), rows, depth);
    double of_b = elements_read(&all->b, (double)(all->depth * all->cols), depth, cols);
    return rows * depth * cols + FOR_A * of_a + FOR_B * of_b + summing;
}

/* The cheapest way to cut the product into at most so many parts. */
static void divide(division *self, int64_t parts) {
    double least = INFINITY;
    for (int64_t area = parts; area >= 1; area /= 2) {
        int64_t deep = pl_min(parts / area, units_of(&self->depth));
        for (int64_t down = 1; down <= pl_min(area, units_of(&self->rows)); down++) {
            int64_t across = pl_min(area / down, units_of(&self->cols));
            double cost = cost_of(self, down, deep, across);
            if (cost < least) {
                least = cost;
                self->rows.parts = down;
                self->depth.parts = deep;
                self->cols.parts = across;
            }
        }
    }
}

static int64_t partial_bytes(const division *self) {
    return self->whole.rows * self->whole.cols * self->whole.element_bytes;
}

static pl_operand partial_of(const division *self, int64_t layer) {
    return (pl_operand){self->partials + (layer - 1) * partial_bytes(self), self->whole.cols, 1};
}

static pl_part find_part(const division *self, int64_t down, int64_t layer, int64_t across) {
    pl_part whole = self->whole;
    if (layer > 0) {
        whole.c = partial_of(self, layer);
        whole.factors.beta = 0;
    }
    return pl_cut_part(&whole, cut(&self->rows, self->rows.parts, down),
                       cut(&self->depth, self->depth.parts, layer),
                       cut(&self->cols, self->cols.parts, across));
}

static int64_t count_parts(const division *self) {
    return self->rows.parts * self->depth.parts * self->cols.parts;
}

static void work_on(const division *self, int64_t number, int worker, bool is_helper) {
    int64_t across = self->cols.parts, area = self->rows.parts * across;
    pl_part part = find_part(self, number % area / across, number / area, number % across);
    pl_progress *progress = self->bands > 0 ? self->progress + number * self->bands : NULL;
    pl_multiply_blocks(&self->blocking, &part, progress, is_helper,
                       self->rooms + worker * self->blocking.room_bytes, self->stop);
}

/* A part that has not been begun is left alone: on the serial back end, its turn is yet to come. */
static void help_after(const division *self, int64_t own, int worker) {
    enum { MOST_HELPED = 8 };
    int64_t parts = count_parts(self);
    for (int64_t i = 1; i < parts && i <= MOST_HELPED; i++)
        if (self->progress[(own + i) % parts * self->bands] != 0)
            work_on(self, (own + i) % parts, worker, true);
}

static void multiply_parts(void *context, int worker, pl_range parts) {
    const division *self = context;
    for (int64_t number = parts.first; number < parts.end; number++) {
        work_on(self, number, worker, false);
        if (self->bands > 0)
            help_after(self, number, worker);
    }
}

static void multiply_whole(void *context, pl_worker *worker) {
    (void)worker;
    const division *self = context;
    pl_multiply_blocks(&self->blocking, &self->whole, NULL, false, self->rooms, self->stop);
}

static void add_partials(void *context, int worker, pl_range rows) {
    (void)worker;
    const division *self = context;
    const pl_part *whole = &self->whole;
    for (int64_t layer = 1; layer < self->depth.parts; layer++) {
        pl_operand partial = partial_of(self, layer);
        for (int64_t row = rows.first; row < rows.end; row++) {
            const void *terms = pl_element_of(whole, &partial, row, 0);
            void *cells = pl_element_of(whole, &whole->c, row, 0);
            for (int64_t col = 0; col < whole->cols; col++) {
                if (whole->element_bytes == sizeof(double))
                    ((double *)cells)[col] += ((const double *)terms)[col];
                else
                    ((float *)cells)[col] += ((const float *)terms)[col];
            }
        }
    }
}

/* The team, less those workers whose share would be over sooner than they hear of it. */
static pl_team worthwhile_team(const pl_team *team, double cycles) {
    enum { LEAST_CYCLES = 10000 };
    pl_team fewer = *team;
    if (cycles < LEAST_CYCLES * team->p)
        fewer.p = (int)pl_larger(1, cycles / LEAST_CYCLES);
    return fewer;
}

/* Other schedules even the load in their own way, and the system does if workers take turns. */
static void plan_sharing(division *self, const pl_team *team, const pl_part *largest) {
    if (team->scheme != PL_BLOCK || team->p > pl_machine_topology()->threads)
        return;
    int64_t bands = pl_choose_bands(largest, &self->blocking);
    self->bands = pl_round_up(bands, PL_CACHE_LINE / sizeof(pl_progress));
}

static pl_status reserve_room(division *self, pl_workspace *workspace, int p, pl_error *error) {
    int64_t copies = p * self->blocking.room_bytes;
    int64_t progress = count_parts(self) * self->bands * (int64_t)sizeof(pl_progress);
    int64_t partials = (self->depth.parts - 1) * partial_bytes(self);
    pl_status status =
        pl_workspace_reserve(workspace, (double)(copies + progress + partials), error);
    if (status != PL_OK)
        return status;
    self->rooms = workspace->data;
    self->partials = self->rooms + copies + progress;
    if (progress > 0)
        self->progress = memset(self->rooms + copies, 0, (size_t)progress);
    return PL_OK;
}

static pl_operand operand_of(const pl_view *view) {
    return (pl_operand){view->array.data, view->row_stride, view->col_stride};
}

/* C gets rows without gaps, or one column: (A B)' = B' A'. */
static pl_part orient(const pl_job *job) {
    pl_product given = pl_product_of(job);
    const pl_view *c = &given.c;
    if (c->col_stride != 1 || (c->array.rows == 1 && c->array.cols > 1))
        given = (pl_product){pl_view_transpose(&given.b), pl_view_transpose(&given.a),
                             pl_view_transpose(c), given.factors};
    return (pl_part){operand_of(&given.a),
                     operand_of(&given.b),
                     operand_of(c),
                     c->array.rows,
                     given.a.array.cols,
                     c->array.cols,
                     (int64_t)pl_dtype_size(c->array.dtype),
                     given.factors};
}

pl_status pl_matmul_tuned(pl_job *job, pl_error *error) {
    enum { PARTS_TO_BALANCE = 4 }; /* for each worker, under a schedule other than the default */
    if (job->out->length == 0)
        return PL_OK;
    if (job->in[0]->cols == 0) /* there is only beta C */
        return pl_run_staged(job, pl_matmul_in_order, error);

    const pl_matmul_routines *routines =
        PL_FOR_CHOSEN_ISA(pl_find_matmul_routines)(job->out->dtype);
    division self;
    self.whole = orient(job);
    const pl_part *whole = &self.whole;
    int64_t line = PL_CACHE_LINE / whole->element_bytes;
    self.rows = (side){whole->rows, whole->cols == 1 ? line : 2, 1};
    self.depth = (side){whole->depth, line, 1};
    self.cols = (side){whole->cols, line, 1};
    self.stop = &job->team->stop;
    self.bands = 0;

    double multiply_adds_in_a_cycle = 2 * (double)routines->lanes;
    pl_team team = worthwhile_team(job->team, cost_of(&self, 1, 1, 1) / multiply_adds_in_a_cycle);
    if (team.p == 1) { /* small products cannot afford to be cut up and dealt out */
        pl_choose_blocking(routines, whole, job->out, &self.blocking);
        pl_status status = reserve_room(&self, job->workspace, 1, error);
        return status == PL_OK ? pl_team_run(&team, multiply_whole, &self, error) : status;
    }
    divide(&self, team.scheme == PL_BLOCK ? team.p : PARTS_TO_BALANCE * team.p);
    pl_part largest = find_part(&self, 0, 0, 0);
    pl_choose_blocking(routines, &largest, self.depth.parts == 1 ? job->out : NULL, &self.blocking);
    plan_sharing(&self, &team, &largest);
    pl_status status = reserve_room(&self, job->workspace, team.p, error);
    if (status == PL_OK)
        status = pl_team_for(&team, count_parts(&self), 1, multiply_parts, &self, error);
    if (status != PL_OK || self.depth.parts == 1)
        return status;
    team = worthwhile_team(job->team, (double)(self.depth.parts * job->out->length));
    return pl_team_for(&team, whole->rows, whole->rows, add_partials, &self, error);
}
