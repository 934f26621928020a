/* Life with deep halos. A rank's part stays packed through all the steps, on a board with a margin
 * towards each neighbour. Only its edges are unpacked for an exchange, a byte for each cell. A step
 * spoils one more ring of the margins, and the part itself stays right. */
#include "kernels/stencil/life.h"

#include "mpi/kernels/halo.h"

static pl_life_board plan_board(const pl_halo_exchange *self) {
    const parlab_array *part = &self->job->out.part;
    void *const(*blocks)[PL_SIDES] = self->halo.blocks;
    int64_t top = blocks[PL_BEFORE][PL_INSIDE] ? self->depth : 0,
            bottom = blocks[PL_AFTER][PL_INSIDE] ? self->depth : 0,
            left = blocks[PL_INSIDE][PL_BEFORE] ? pl_round_up(self->depth, 64) : 0,
            right = blocks[PL_INSIDE][PL_AFTER] ? self->depth : 0;
    return (pl_life_board){self->job->local, .rows = top + part->rows + bottom,
                           .cols = left + part->cols + right, .top = top, .left = left};
}

/* From the part's indices to the board's, and then so much further. */
static pl_rectangle on_board(const pl_life_board *board, pl_rectangle cells, int64_t rows_further,
                             int64_t cols_further) {
    return (pl_rectangle){pl_relative(cells.rows, -board->top - rows_further),
                          pl_relative(cells.cols, -board->left - cols_further)};
}

/* The memory of the result is free until the end, and holds the edges' bytes. */
static void send_edges(pl_halo_exchange *self, const pl_life_board *board, int64_t depth) {
    parlab_array bytes = self->job->out.part;
    bytes.dtype = PARLAB_U8;
    for (int direction = 0; direction < PL_DIRECTIONS; direction++) {
        int down = direction / PL_SIDES, across = direction % PL_SIDES;
        if (self->halo.blocks[down][across] == NULL)
            continue;
        pl_rectangle edge = pl_edge_cells(self, down, across, depth);
        pl_block to = pl_block_of(&bytes, edge.rows, edge.cols);
        pl_rectangle from = on_board(board, edge, 0, 0);
        for (int64_t i = 0; i < to.rows; i++)
            pl_get_cells(board, from.rows.first + i, from.cols, (uint8_t *)to.data + i * to.stride);
    }
    pl_start_halo(self, &bytes, depth);
}

static void receive_halo(pl_halo_exchange *self, const pl_life_board *board, int64_t depth) {
    pl_finish_exchange(&self->exchange);
    for (int direction = 0; direction < PL_DIRECTIONS; direction++) {
        int down = direction / PL_SIDES, across = direction % PL_SIDES;
        const uint8_t *bytes = self->halo.blocks[down][across];
        if (bytes == NULL)
            continue;
        pl_rectangle to = on_board(board, pl_edge_cells(self, down, across, depth),
                                   (down - PL_INSIDE) * depth, (across - PL_INSIDE) * depth);
        for (int64_t i = 0; i < pl_length(to.rows); i++)
            pl_set_cells(board, to.rows.first + i, to.cols, bytes + i * pl_length(to.cols));
    }
}

/* The first of the steps can overlap the exchange. */
static pl_status run_pass(pl_halo_exchange *self, pl_life_board *board, int64_t steps,
                          pl_error *error) {
    pl_rectangle inner = on_board(board, pl_inner_cells(self, 1), 0, 0), frame[PL_FRAME_PIECES];
    send_edges(self, board, steps);
    pl_status status = pl_step_board(board, inner.rows, inner.cols, error);
    receive_halo(self, board, steps);
    pl_frame(inner, board->rows, board->cols, frame);
    for (int i = 0; status == PL_OK && i < PL_FRAME_PIECES; i++)
        status = pl_step_board(board, frame[i].rows, frame[i].cols, error);
    pl_turn_board(board);
    return status != PL_OK ? status : pl_play_board(board, steps - 1, error);
}

static pl_status run(pl_distributed_job *job, pl_error *error) {
    int64_t steps = pl_steps_of(job->local);
    if (steps == 0 || job->out.part.length == 0)
        return pl_life_tuned(job->local, error);
    PL_ARENA(arena);
    pl_halo_exchange halo;
    pl_status status = pl_prepare_halo(&halo, job, PARLAB_U8, &arena, error);
    if (status != PL_OK)
        return status;
    pl_life_board board = plan_board(&halo);
    status = pl_pack_board(&board, error);
    for (int64_t left = steps; status == PL_OK && left > 0; left -= halo.depth)
        status = run_pass(&halo, &board, pl_min(left, halo.depth), error);
    return status != PL_OK ? status : pl_unpack_board(&board, error);
}

const pl_mpi_kernel pl_mpi_life = {.run = run};
