/* SUMMA (van de Geijn and Watts, 1997). For each panel of the sum over k, its columns of A are
 * broadcast along the rows of ranks and its rows of B down the columns of ranks, and every rank
 * adds their product to its part of C. On square tiles a rank receives 2 n^2 / sqrt p elements. */
#include "kernels/matmul/matmul.h"
#include "base/arena.h"
#include "mpi/kernels/kernels.h"

enum { PANEL_BYTES = 2048 }; /* as deep as the tuned product goes at once */

static pl_block whole(const parlab_array *array) {
    return pl_block_of(array, (pl_range){0, array->rows}, (pl_range){0, array->cols});
}

static void share_columns(const pl_distributed_job *job, pl_range panel, parlab_array *room) {
    const pl_distributed *a = &job->in[0];
    int rank = job->group->rank, owner = (int)pl_loop_owner(&a->grid.across, panel.first);
    if (rank % a->grid.across.p == owner)
        pl_copy_block(pl_block_of(&a->part, (pl_range){0, room->rows},
                                  pl_relative(panel, pl_cols_of(a, rank).first)),
                      whole(room));
    pl_broadcast_along(job->group, pl_row_of_ranks(a, rank), owner, whole(room));
}

/* Rows are contiguous, so their owner uses them where they are. */
static void share_rows(const pl_distributed_job *job, pl_range panel, parlab_array *room) {
    const pl_distributed *b = &job->in[1];
    int rank = job->group->rank, owner = (int)pl_loop_owner(&b->grid.down, panel.first);
    if (rank / b->grid.across.p == owner)
        room->data = pl_block_of(&b->part, pl_relative(panel, pl_rows_of(b, rank).first),
                                 (pl_range){0, room->cols})
                         .data;
    pl_broadcast_along(job->group, pl_column_of_ranks(b, rank), owner, whole(room));
}

static pl_status run(pl_distributed_job *job, pl_error *error) {
    const parlab_array *c = &job->out.part;
    const pl_loop *across_a = &job->in[0].grid.across, *down_b = &job->in[1].grid.down;
    if (job->group->size == 1 || across_a->count == 0)
        return job->local->variant->run(job->local, error);
    PL_ARENA(arena);
    char *room_a = PL_TAKE(&arena, c->rows * PANEL_BYTES, char),
         *room_b = PL_TAKE(&arena, c->cols * PANEL_BYTES, char);
    if (arena.failed)
        return pl_fail(error, PL_NO_MEMORY, "not enough memory for the panels");

    pl_status status = PL_OK;
    for (pl_range panel = {0, 0}; status == PL_OK && panel.end < across_a->count;) {
        panel = pl_next_panel(across_a, down_b, panel.end,
                              PANEL_BYTES / (int64_t)pl_dtype_size(c->dtype));
        parlab_array a = pl_matrix_layout(c->dtype, c->rows, pl_length(panel)),
                     b = pl_matrix_layout(c->dtype, pl_length(panel), c->cols);
        a.data = room_a;
        b.data = room_b;
        share_columns(job, panel, &a);
        share_rows(job, panel, &b);
        pl_job product = *job->local;
        product.in[0] = &a;
        product.in[1] = &b;
        if (panel.first > 0)
            product.options[PL_BETA].real = 1;
        status = job->local->variant->run(&product, error);
    }
    return status;
}

static pl_status check_matrix(const pl_distributed *input, pl_error *error) {
    if (input->whole.rank == 2)
        return PL_OK;
    return pl_fail(error, PL_INVALID, "on ranks, give a vector as a matrix of one column or row");
}

const pl_mpi_kernel pl_mpi_matmul = {run, check_matrix};
