/* The tuned Life: a bit for each cell, so that one word's logic steps 64 of them.
 *
 * A row has a spare word at each end, and the cells just outside the grid are set to what the
 * boundary says before the row is read. */
#include <endian.h>
#include <string.h>

#include "kernels/stencil/stencil.h"

typedef struct {
    const pl_job *job;
    int64_t words; /* of a row, without the spare ones */
    uint64_t *now, *next;
} world;

static uint64_t *row_in(const world *self, uint64_t *grid, int64_t row) {
    return grid +
           pl_neighbour(row, self->job->out->rows, pl_boundary_of(self->job)) * (self->words + 2) +
           1;
}

static uint64_t cell_of(const uint64_t *row, int64_t col) {
    return row[col / 64] >> col % 64 & 1;
}

static void set_edges(const world *self, uint64_t *row) {
    int64_t cols = self->job->out->cols;
    uint64_t after = cell_of(row, pl_neighbour(cols, cols, pl_boundary_of(self->job)));
    row[-1] = cell_of(row, pl_neighbour(-1, cols, pl_boundary_of(self->job))) << 63;
    row[self->words] = 0;
    row[cols / 64] = (row[cols / 64] & ((UINT64_C(1) << cols % 64) - 1)) | after << cols % 64;
}

/* Between eight bytes of 0 or 1 and eight bits, by multiplications that cannot carry. */
static uint64_t bits_of(const uint8_t bytes[8]) {
    uint64_t spread;
    memcpy(&spread, bytes, sizeof spread);
    return le64toh(spread) * 0x0102040810204080U >> 56;
}

static void spread_bits(uint8_t bits, uint8_t bytes[8]) {
    const uint64_t ones = 0x0101010101010101U;
    uint64_t spread = htole64(((bits * ones & 0x8040201008040201U) + 0x7F * ones) >> 7 & ones);
    memcpy(bytes, &spread, sizeof spread);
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
            spread_bits((uint8_t)(word >> i), alive + i);                                          \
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
    const world *self = context;
    const parlab_array *a = self->job->in[0];
#define PACK(dtype, T, TOTAL, field)                                                               \
    case dtype:                                                                                    \
        bits[col / 64] = pack_##dtype((const T *)a->data + row * a->cols + col, a->cols - col);    \
        break;
    for (int64_t row = rows.first; row < rows.end; row++) {
        uint64_t *bits = row_in(self, self->now, row);
        for (int64_t col = 0; col < a->cols; col += 64)
            switch (a->dtype) { PL_FOR_EACH_DTYPE(PACK) }
        set_edges(self, bits);
    }
}

static void unpack_rows(void *context, int worker, pl_range rows) {
    (void)worker;
    const world *self = context;
    const parlab_array *out = self->job->out;
#define UNPACK(dtype, T, TOTAL, field)                                                             \
    case dtype:                                                                                    \
        unpack_##dtype(bits[col / 64], (T *)out->data + row * out->cols + col, out->cols - col);   \
        break;
    for (int64_t row = rows.first; row < rows.end; row++) {
        const uint64_t *bits = row_in(self, self->now, row);
        for (int64_t col = 0; col < out->cols; col += 64)
            switch (out->dtype) { PL_FOR_EACH_DTYPE(UNPACK) }
    }
}

static void step_rows(void *context, int worker, pl_range rows) {
    (void)worker;
    const world *self = context;
    pl_life_words *step = PL_FOR_CHOSEN_ISA(pl_step_life);
    for (int64_t row = rows.first; row < rows.end; row++) {
        uint64_t *to = row_in(self, self->next, row);
        step(row_in(self, self->now, row - 1), row_in(self, self->now, row),
             row_in(self, self->now, row + 1), to, self->words);
        set_edges(self, to);
    }
}

pl_status pl_life_tuned(pl_job *job, pl_error *error) {
    if (pl_steps_of(job) == 0 || job->out->length == 0)
        return pl_stencil_by_rows(job, error);
    int64_t rows = job->out->rows, piece = (1 << 21) / job->out->cols;
    world self = {job, pl_ceil_div(job->out->cols, 64), NULL, NULL};
    int64_t words = rows * (self.words + 2);
    pl_status status =
        pl_workspace_reserve(job->workspace, 2.0 * sizeof(uint64_t) * (double)words, error);
    if (status != PL_OK)
        return status;
    self.now = job->workspace->data;
    self.next = self.now + words;
    status = pl_team_for(job->team, rows, piece, pack_rows, &self, error);
    for (int64_t step = 0; status == PL_OK && step < pl_steps_of(job); step++) {
        status = pl_team_for(job->team, rows, piece, step_rows, &self, error);
        uint64_t *done = self.next;
        self.next = self.now;
        self.now = done;
    }
    return status != PL_OK ? status
                           : pl_team_for(job->team, rows, piece, unpack_rows, &self, error);
}
