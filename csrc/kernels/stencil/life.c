/* A row has a spare word at each end, and the cells just outside the board are set to what the
 * boundary says before the row is read.
 *
 * Workers meet only every few generations. Each takes a band of rows through those in its own
 * scratch space, with a halo that gets one row thinner in each. */
#include "kernels/stencil/life.h"

#include <endian.h>
#include <string.h>

static uint64_t *row_in(const pl_life_board *self, uint64_t *grid, int64_t row) {
    return grid + pl_neighbour(row, self->rows, pl_boundary_of(self->job)) * (self->words + 2) + 1;
}

static uint64_t cell_of(const uint64_t *row, int64_t col) {
    return row[col / 64] >> col % 64 & 1;
}

static void set_edges(const pl_life_board *self, uint64_t *row) {
    int64_t cols = self->cols;
    uint64_t after = cell_of(row, pl_neighbour(cols, cols, pl_boundary_of(self->job)));
    row[-1] = cell_of(row, pl_neighbour(-1, cols, pl_boundary_of(self->job))) << 63;
    row[self->words] = 0;
    row[cols / 64] = (row[cols / 64] & ((UINT64_C(1) << cols % 64) - 1)) | after << cols % 64;
}

/* Between eight bytes of 0 or 1 and eight bits, by multiplications that cannot carry. */
static uint64_t bits_of(const uint8_t bytes[8]) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word) * 0x0102040810204080U >> 56;
}

static void bytes_of(uint8_t bits, uint8_t bytes[8]) {
    const uint64_t ones = 0x0101010101010101U;
    uint64_t word = htole64(((bits * ones & 0x8040201008040201U) + 0x7F * ones) >> 7 & ones);
    memcpy(bytes, &word, sizeof word);
}

/* Whole words take the loop of fixed length, which the compiler vectorises. */
#define PACKERS(dtype, T, TOTAL, field)                                                            \
    static uint64_t pack_##dtype(const T *cells, int64_t count) {                                  \
        uint8_t alive[64] = {0};                                                                   \
        if (count >= 64)                                                                           \
            for (int i = 0; i < 64; i++)                                                           \
                alive[i] = cells[i] != 0;                                                          \
        else                                                                                       \
            for (int i = 0; i < count; i++)                                                        \
                alive[i] = cells[i] != 0;                                                          \
        uint64_t word = 0;                                                                         \
        _Pragma("GCC unroll 8") for (int i = 0; i < 64; i += 8) word |= bits_of(alive + i) << i;   \
        return word;                                                                               \
    }                                                                                              \
    static void unpack_##dtype(uint64_t word, T cells[], int64_t count) {                          \
        uint8_t alive[64];                                                                         \
        _Pragma("GCC unroll 8") for (int i = 0; i < 64; i += 8)                                    \
            bytes_of((uint8_t)(word >> i), alive + i);                                             \
        if (count >= 64)                                                                           \
            for (int i = 0; i < 64; i++)                                                           \
                cells[i] = alive[i];                                                               \
        else                                                                                       \
            for (int i = 0; i < count; i++)                                                        \
                cells[i] = alive[i];                                                               \
    }
PL_FOR_EACH_DTYPE(PACKERS)

static void pack_rows(void *context, int worker, pl_range rows) {
    (void)worker;
    const pl_life_board *self = context;
    const parlab_array *a = self->job->in[0];
#define PACK(dtype, T, TOTAL, field)                                                               \
    case dtype:                                                                                    \
        bits[col / 64] = pack_##dtype((const T *)a->data + row * a->cols + col, a->cols - col);    \
        break;
    for (int64_t row = rows.first; row < rows.end; row++) {
        uint64_t *words = row_in(self, self->now, self->top + row), *bits = words + self->left / 64;
        for (int64_t col = 0; col < a->cols; col += 64)
            switch (a->dtype) { PL_FOR_EACH_DTYPE(PACK) }
        set_edges(self, words);
    }
}

static void unpack_rows(void *context, int worker, pl_range rows) {
    (void)worker;
    const pl_life_board *self = context;
    const parlab_array *out = self->job->out;
#define UNPACK(dtype, T, TOTAL, field)                                                             \
    case dtype:                                                                                    \
        unpack_##dtype(bits[col / 64], (T *)out->data + row * out->cols + col, out->cols - col);   \
        break;
    for (int64_t row = rows.first; row < rows.end; row++) {
        const uint64_t *bits = row_in(self, self->now, self->top + row) + self->left / 64;
        for (int64_t col = 0; col < out->cols; col += 64)
            switch (out->dtype) { PL_FOR_EACH_DTYPE(UNPACK) }
    }
}

static int64_t rows_in_a_piece(const pl_life_board *board) {
    return (1 << 21) / board->cols;
}

enum { BAND_BYTES = 256 << 10, LEAST_BAND_ROWS = 64, ROWS_FOR_EACH_GENERATION = 12 };

/* Bands that stay in cache, as many for each worker. */
static int64_t count_bands(const pl_life_board *board) {
    int64_t rows = pl_max(LEAST_BAND_ROWS, BAND_BYTES / (int64_t)sizeof(uint64_t) / board->words);
    return pl_min(board->rows, pl_round_up(pl_ceil_div(board->rows, rows), board->job->team->p));
}

/* A halo must stay small beside its band. */
static int64_t generations_per_pass(const pl_life_board *board) {
    int64_t rows = board->rows / count_bands(board);
    return pl_min(pl_max(1, rows / ROWS_FOR_EACH_GENERATION), PL_MOST_STEPS_PER_PASS);
}

/* Of a band with its halo. A worker has two. */
static int64_t band_words(const pl_life_board *board) {
    int64_t halo = generations_per_pass(board) - 1;
    int64_t rows = pl_ceil_div(board->rows, count_bands(board)) + 2 * halo;
    return halo == 0 ? 0 : rows * (board->words + 2);
}

pl_status pl_pack_board(pl_life_board *board, pl_error *error) {
    const pl_job *job = board->job;
    board->words = pl_ceil_div(board->cols, 64);
    int64_t words = board->rows * (board->words + 2);
    double all_words = 2 * (double)(words + job->team->p * band_words(board));
    pl_status status = pl_workspace_reserve(job->workspace, all_words * sizeof(uint64_t), error);
    if (status != PL_OK)
        return status;
    board->now = job->workspace->data;
    board->next = board->now + words;
    board->scratch = board->next + words;
    if (board->rows * board->cols > job->out->length)
        memset(board->now, 0, 2 * sizeof(uint64_t) * (size_t)words);
    return pl_team_for(job->team, job->out->rows, rows_in_a_piece(board), pack_rows, board, error);
}

pl_status pl_unpack_board(pl_life_board *board, pl_error *error) {
    const pl_job *job = board->job;
    return pl_team_for(job->team, job->out->rows, rows_in_a_piece(board), unpack_rows, board,
                       error);
}

void pl_get_cells(const pl_life_board *board, int64_t row, pl_range cols, uint8_t *bytes) {
    const uint64_t *bits = row_in(board, board->now, row);
    for (int64_t col = cols.first, run; col < cols.end; col += run, bytes += run) {
        run = pl_min(cols.end - col, 64 - col % 64);
        unpack_PARLAB_U8(bits[col / 64] >> col % 64, bytes, run);
    }
}

void pl_set_cells(const pl_life_board *board, int64_t row, pl_range cols, const uint8_t *bytes) {
    uint64_t *bits = row_in(board, board->now, row);
    for (int64_t col = cols.first, run; col < cols.end; col += run, bytes += run) {
        run = pl_min(cols.end - col, 64 - col % 64);
        uint64_t mask = UINT64_MAX >> (64 - run) << col % 64;
        bits[col / 64] = (bits[col / 64] & ~mask) | pack_PARLAB_U8(bytes, run) << col % 64;
    }
    set_edges(board, bits);
}

typedef struct {
    const pl_life_board *board;
    int64_t first_row, first_word, words;
} stepping;

static void step_rows(void *context, int worker, pl_range rows) {
    (void)worker;
    /* Copies, which the compiler need not read again after each store to the board. */
    const stepping self = *(const stepping *)context;
    const pl_life_board board = *self.board;
    pl_life_words *step = PL_FOR_CHOSEN_ISA(pl_step_life);
    int64_t first = self.first_row + rows.first, end = self.first_row + rows.end;
    const uint64_t *above = row_in(&board, board.now, first - 1) + self.first_word,
                   *here = row_in(&board, board.now, first) + self.first_word;
    for (int64_t row = first; row < end; row++) {
        const uint64_t *below = row_in(&board, board.now, row + 1) + self.first_word;
        uint64_t *to = row_in(&board, board.next, row);
        step(above, here, below, to + self.first_word, self.words);
        set_edges(&board, to);
        above = here;
        here = below;
    }
}

pl_status pl_step_board(const pl_life_board *board, pl_range rows, pl_range cols, pl_error *error) {
    if (rows.first == rows.end || cols.first == cols.end)
        return PL_OK;
    stepping self = {board, rows.first, cols.first / 64,
                     pl_ceil_div(cols.end, 64) - cols.first / 64};
    return pl_team_for(board->job->team, rows.end - rows.first, rows_in_a_piece(board), step_rows,
                       &self, error);
}

void pl_turn_board(pl_life_board *board) {
    uint64_t *done = board->next;
    board->next = board->now;
    board->now = done;
}

typedef struct {
    const pl_life_board *board;
    int64_t generations;
} pass;

static void play_band(const pass *self, pl_range band, uint64_t *scratch) {
    const pl_life_board board = *self->board;
    pl_life_words *step = PL_FOR_CHOSEN_ISA(pl_step_life);
    int64_t stride = board.words + 2, half = band_words(&board);
    const uint64_t *from = NULL;
    for (int64_t halo = self->generations - 1; halo >= 0; halo--) {
        uint64_t *to =
            halo == 0 ? row_in(&board, board.next, band.first) : scratch + halo % 2 * half + 1;
        int64_t first = band.first - halo, rows = band.end + halo - first;
        for (int64_t i = 0; i < rows; i++) {
            if (from == NULL)
                step(row_in(&board, board.now, first + i - 1), row_in(&board, board.now, first + i),
                     row_in(&board, board.now, first + i + 1), to + i * stride, board.words);
            else
                step(from + i * stride, from + (i + 1) * stride, from + (i + 2) * stride,
                     to + i * stride, board.words);
            set_edges(&board, to + i * stride);
        }
        from = to;
    }
}

static void play_bands(void *context, int worker, pl_range bands) {
    const pass *self = context;
    const pl_life_board *board = self->board;
    for (int64_t band = bands.first; band < bands.end; band++)
        play_band(self, pl_block_range(board->rows, count_bands(board), band),
                  board->scratch + 2 * band_words(board) * worker);
}

pl_status pl_play_board(pl_life_board *board, int64_t steps, pl_error *error) {
    int64_t passes = pl_ceil_div(steps, generations_per_pass(board));
    pl_status status = PL_OK;
    for (int64_t i = 0; status == PL_OK && i < passes; i++) {
        pl_range generations = pl_block_range(steps, passes, i);
        pass self = {board, generations.end - generations.first};
        status = pl_team_for(board->job->team, count_bands(board), 1, play_bands, &self, error);
        pl_turn_board(board);
    }
    return status;
}

pl_status pl_life_tuned(pl_job *job, pl_error *error) {
    if (pl_steps_of(job) == 0 || job->out->length == 0)
        return pl_stencil_by_rows(job, error);
    pl_life_board board = {job, .rows = job->out->rows, .cols = job->out->cols};
    pl_status status = pl_pack_board(&board, error);
    if (status == PL_OK)
        status = pl_play_board(&board, pl_steps_of(job), error);
    return status != PL_OK ? status : pl_unpack_board(&board, error);
}
