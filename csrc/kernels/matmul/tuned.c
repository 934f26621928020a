/* The tuned product, blocked for the caches after Goto and van de Geijn (2008).
 *
 * The sum over k is taken in slabs. For each slab the team packs A once, for all to read. Then each
 * worker packs a block of B into its own L2 cache and sweeps the panels of A over it. Packing
 * follows strides, so blocks and transposes of matrices cost no more than whole ones. */
#include <stdalign.h>

#include "kernels/matmul/matmul.h"

enum {
    DEEPEST_SLAB_BYTES = 2048, /* a deep slab visits C less often, but a panel of A must fit L1 */
    MOST_PACKED_ROWS = 4096,
};

/* Half the cache: panels of A and tiles of C pass through it too. */
static int64_t largest_block_bytes(void) {
    enum { SMALLEST_L2 = 256 << 10, LARGEST_L2 = 2 << 20 };
    return pl_min(pl_max(pl_machine_topology()->least_l2_share, SMALLEST_L2), LARGEST_L2) / 2;
}

typedef struct {
    int64_t block; /* of B: the one that is packed here, or -1 */
    alignas(PL_CACHE_LINE) char packed_b[];
} worker_room;

typedef struct {
    const pl_job *job;
    pl_product operands;
    const pl_matmul_routines *routines;
    int64_t element_bytes;
    int64_t col_panels, col_blocks;
    char *packed_a;
    char *rooms; /* a worker_room for each worker */
    int64_t room_bytes;
    pl_range rows, slab; /* of A: the part that is packed */
} product;

static int64_t length(pl_range range) {
    return range.end - range.first;
}

static int64_t row_panels(const product *self) {
    return pl_ceil_div(length(self->rows), self->routines->tile_rows);
}

static pl_range rows_of(const product *self, pl_range panels) {
    int64_t height = self->routines->tile_rows, top = self->rows.first;
    return (pl_range){top + panels.first * height,
                      pl_min(top + panels.end * height, self->rows.end)};
}

/* The wider blocks are spread evenly, so that equally many tasks are equally much work. */
static pl_range cols_of(const product *self, int64_t block) {
    int64_t width = self->routines->tile_cols;
    return (pl_range){block * self->col_panels / self->col_blocks * width,
                      pl_min((block + 1) * self->col_panels / self->col_blocks * width,
                             self->operands.c.array.cols)};
}

static char *a_panel(const product *self, int64_t panel) {
    return self->packed_a +
           panel * self->routines->tile_rows * length(self->slab) * self->element_bytes;
}

static void pack_a(void *context, int worker, pl_range panels) {
    (void)worker;
    const product *self = context;
    self->routines->pack_a(&self->operands.a, (pl_submatrix){rows_of(self, panels), self->slab},
                           a_panel(self, panels.first));
}

/* A task is one panel of A times one block of B. They are numbered block by block. */
static void multiply(void *context, int worker, pl_range tasks) {
    const product *self = context;
    worker_room *room = (worker_room *)(self->rooms + worker * self->room_bytes);
    int64_t per_block = row_panels(self);
    pl_factors factors = self->operands.factors;
    if (self->slab.first > 0)
        factors.beta = 1;
    while (tasks.first < tasks.end) {
        int64_t first = tasks.first % per_block, block = tasks.first / per_block;
        pl_range panels = {first, pl_min(per_block, first + length(tasks))};
        pl_range cols = cols_of(self, block);
        if (room->block != block)
            self->routines->pack_b(&self->operands.b, (pl_submatrix){self->slab, cols},
                                   room->packed_b);
        room->block = block;
        self->routines->multiply(a_panel(self, first), room->packed_b, length(self->slab),
                                 &self->operands.c, (pl_submatrix){rows_of(self, panels), cols},
                                 factors);
        tasks.first += length(panels);
    }
}

static pl_status multiply_slab(product *self, pl_error *error) {
    const pl_team *team = self->job->team;
    int64_t panels = row_panels(self);
    for (int worker = 0; worker < team->p; worker++)
        ((worker_room *)(self->rooms + worker * self->room_bytes))->block = -1;
    pl_status status = pl_team_for(team, panels, panels, pack_a, self, error);
    return status != PL_OK
               ? status
               : pl_team_for(team, self->col_blocks * panels, panels, multiply, self, error);
}

static pl_status reserve_panels(product *self, int64_t rows, int64_t depth, pl_error *error) {
    const pl_job *job = self->job;
    int64_t depth_bytes = depth * self->element_bytes;
    int64_t panel_bytes = self->routines->tile_cols * depth_bytes;
    self->col_panels = pl_ceil_div(self->operands.c.array.cols, self->routines->tile_cols);
    self->col_blocks =
        pl_ceil_div(self->col_panels, pl_max(1, largest_block_bytes() / panel_bytes));
    self->room_bytes =
        (int64_t)sizeof(worker_room) +
        pl_round_up(pl_ceil_div(self->col_panels, self->col_blocks) * panel_bytes, PL_CACHE_LINE);
    int64_t a_bytes =
        pl_round_up(pl_round_up(rows, self->routines->tile_rows) * depth_bytes, PL_CACHE_LINE);
    pl_status status = pl_workspace_reserve(
        job->workspace, (double)(a_bytes + job->team->p * self->room_bytes), error);
    if (status == PL_OK) {
        self->packed_a = job->workspace->data;
        self->rooms = self->packed_a + a_bytes;
    }
    return status;
}

static pl_status multiply_matrices(product *self, pl_error *error) {
    const parlab_array *a = &self->operands.a.array;
    int64_t bands = pl_ceil_div(a->rows, MOST_PACKED_ROWS);
    int64_t slabs = pl_ceil_div(a->cols * self->element_bytes, DEEPEST_SLAB_BYTES);
    pl_status status =
        reserve_panels(self, pl_ceil_div(a->rows, bands), pl_ceil_div(a->cols, slabs), error);
    for (int64_t step = 0; status == PL_OK && step < bands * slabs; step++) {
        self->rows = pl_block_range(a->rows, bands, step / slabs);
        self->slab = pl_block_range(a->cols, slabs, step % slabs);
        status = multiply_slab(self, error);
    }
    return status;
}

static void multiply_rows(void *context, int worker, pl_range rows) {
    (void)worker;
    const product *self = context;
    self->routines->multiply_vector(&self->operands, rows);
}

/* Each element of A is used once, so packing it would only double the traffic. */
static pl_status multiply_by_vector(product *self, pl_error *error) {
    pl_workspace *room = self->job->workspace;
    pl_view *b = &self->operands.b;
    pl_status status = pl_workspace_reserve(room, (double)pl_array_bytes(&b->array), error);
    if (status != PL_OK)
        return status;
    pl_view_gather(b, room->data);
    *b = pl_whole_view(b->array);
    b->array.data = room->data;
    return pl_team_for(self->job->team, self->operands.c.array.rows, PL_MOST_VECTOR_ROWS,
                       multiply_rows, self, error);
}

/* (A B)' = B' A' */
static pl_product transpose(const pl_product *operands) {
    return (pl_product){pl_view_transpose(&operands->b), pl_view_transpose(&operands->a),
                        pl_view_transpose(&operands->c), operands->factors};
}

pl_status pl_matmul_tuned(pl_job *job, pl_error *error) {
    if (job->out->length == 0)
        return PL_OK;
    if (job->in[0]->cols == 0) /* there is only beta C */
        return pl_run_staged(job, pl_matmul_in_order, error);
    product self = {
        .job = job,
        .operands = pl_product_of(job),
        .routines = PL_FOR_CHOSEN_ISA(pl_find_matmul_routines)(job->out->dtype),
        .element_bytes = (int64_t)pl_dtype_size(job->out->dtype),
    };
    const pl_view *c = &self.operands.c;
    if (c->col_stride != 1 || (c->array.rows == 1 && c->array.cols > 1))
        self.operands = transpose(&self.operands);
    return c->array.cols == 1 ? multiply_by_vector(&self, error) : multiply_matrices(&self, error);
}
