/* C = alpha A B + beta C, with A of rows x depth and B of depth x cols. Read it from the end: each
 * variant gets more multiplications out of a load than the one below it. A launch takes the depth
 * from `start`, which is a multiple of 16, to `end`. */
#define MATMUL(name)                                                                               \
    KERNEL name(global const T *restrict a, global const T *restrict b, global T *restrict c,      \
                long rows, long depth, long cols, long alpha, long beta, long start, long end,     \
                long first_block)

/* The factors come as their bits. C is not read if beta is 0. */
#define FACTOR(bits) JOIN(as_, T)((BITS)(bits))
#define UPDATE(cell, sum)                                                                          \
    cell = FACTOR(alpha) * (sum) + (FACTOR(beta) != 0 ? FACTOR(beta) * (cell) : 0)

#if FOR_CPU

/* "vector": a CPU has no local memory worth using, but has caches and wide registers. A and B are
 * packed into panels that are read straight through, and TILE rows of two vectors stay in
 * registers. */
#define PANEL (2 * LANES)
#define BAND 8 /* panels of A, which a work-item runs against one of B */

KERNEL pack(global const T *a, global const T *b, global T *a_panels, global T *b_panels, long rows,
            long depth, long cols, long first_block) {
    long down = ceil_div(rows, TILE);
    if (BLOCK < down) {
        a_panels += BLOCK * TILE * depth;
        for (long k = 0; k < depth; k++) {
            UNROLLED for (int i = 0; i < TILE; i++) {
                a_panels[k * TILE + i] = a[min(BLOCK * TILE + i, rows - 1) * depth + k];
            }
        }
        return;
    }
    long k = BLOCK - down, col = 0;
    for (; col + PANEL <= cols; col += PANEL) {
        STORE(LOAD(b + k * cols + col), b_panels + col * depth + k * PANEL);
        STORE(LOAD(b + k * cols + col + LANES), b_panels + col * depth + k * PANEL + LANES);
    }
    for (int j = 0; col < cols && j < PANEL; j++)
        b_panels[col * depth + k * PANEL + j] = col + j < cols ? b[k * cols + col + j] : 0;
}

MATMUL(multiply) {
    long across = ceil_div(cols, PANEL), col = BLOCK % across * PANEL;
    long top = BLOCK / across * BAND * TILE, bottom = min(rows, top + BAND * TILE);
    global const lanes *panel = (global const lanes *)(b + col * depth);
    for (long row = top; row < bottom; row += TILE) {
        lanes sums[TILE][2];
        UNROLLED for (int i = 0; i < TILE; i++) sums[i][0] = sums[i][1] = 0;
        for (long k = start; k < end; k++) {
            UNROLLED for (int i = 0; i < TILE; i++) {
                lanes factor = a[row * depth + k * TILE + i];
                sums[i][0] += factor * panel[2 * k];
                sums[i][1] += factor * panel[2 * k + 1];
            }
        }
        T cells[TILE][PANEL];
        UNROLLED for (int i = 0; i < TILE; i++) {
            STORE(sums[i][0], cells[i]);
            STORE(sums[i][1], cells[i] + LANES);
        }
        for (long i = 0; i < min((long)TILE, rows - row); i++)
            for (long j = 0; j < min((long)PANEL, cols - col); j++)
                UPDATE(c[(row + i) * cols + col + j], cells[i][j]);
    }
}

#else

/* The part of C that a group computes, and the item's place in the group. A double takes two
 * registers, so an item has half as many. */
#define TILE_COLS (LANES == 2 && TILE > 4 ? 4 : TILE)
#define HEIGHT (DOWN * TILE)
#define WIDTH (ACROSS * TILE_COLS)
#define TOP (BLOCK / ceil_div(cols, WIDTH) * HEIGHT)
#define LEFT (BLOCK % ceil_div(cols, WIDTH) * WIDTH)
#define X (ITEM % ACROSS)
#define Y (ITEM / ACROSS)

/* The depth that is in local memory at once. An item's share of the next slice waits in registers,
 * of which it has 128 if a unit is to hold 512 items. */
#define SLICE ((TILE > 4 ? 8 : 16) / (LANES == 2 || GROUP <= 64 ? 2 : 1))

#if VARIANT == 1

/* "registers": each item keeps TILE x TILE_COLS cells, so a few loads from local memory feed many
 * multiplications. The next slice is fetched while this one is used. Elements move in runs of 16
 * bytes, which are one load each, and neighbours' runs lie side by side, in different banks. */
#if TILE >= LANES
#define RUN LANES
typedef lanes wide;
#else
#define RUN 1
typedef T wide;
#endif

typedef union {
    wide all;
    T each[RUN];
} run;

/* A matrix's runs are aligned if its rows hold whole ones. Zeros follow the `count` that exist. */
wide fetch(global const T *from, int count, bool is_aligned) {
    if (is_aligned && count >= RUN)
        return *(global const wide *)from;
    run found;
    UNROLLED for (int i = 0; i < RUN; i++) found.each[i] = i < count ? from[i] : 0;
    return found.all;
}

void update(global T *to, int count, bool is_aligned, wide sum, long alpha, long beta) {
    if (is_aligned && count >= RUN) {
        UPDATE(*(global wide *)to, sum);
        return;
    }
    run sums = {sum};
    UNROLLED for (int i = 0; i < RUN; i++) if (i < count) UPDATE(to[i], sums.each[i]);
}

/* The group's items share out the runs of a slice of A, and of B. */
#define A_RUNS (HEIGHT * SLICE / RUN)
#define B_RUNS (SLICE * WIDTH / RUN)
#define SHARE(runs) (((runs) + GROUP - 1) / GROUP)
#define EACH_SHARED(i, at, runs)                                                                   \
    UNROLLED for (int i = 0, at = ITEM; i < SHARE(runs); i++, at += GROUP)                         \
        if ((runs) % GROUP == 0 || at < (runs))

MATMUL(multiply) {
    local run a_slice[SLICE][HEIGHT / RUN + 1]; /* transposed */
    local wide b_slice[B_RUNS];
    long top = TOP, left = LEFT;
    int height = min((long)HEIGHT, rows - top), width = min((long)WIDTH, cols - left);
    a += top * depth + start;
    b += start * cols + left;
    c += top * cols + left;

    wide sums[TILE][TILE_COLS / RUN];
    UNROLLED for (int i = 0; i < TILE; i++) {
        UNROLLED for (int j = 0; j < TILE_COLS / RUN; j++) sums[i][j] = 0;
    }
    for (int rest = end - start; rest > -SLICE; rest -= SLICE, a += SLICE, b += SLICE * cols) {
        run a_next[SHARE(A_RUNS)];
        wide b_next[SHARE(B_RUNS)];
        EACH_SHARED(i, at, A_RUNS) {
            int row = (uint)at / (SLICE / RUN), k = (uint)at % (SLICE / RUN) * RUN;
            int count = row < height ? rest - k : 0;
            a_next[i].all = fetch(a + row * depth + k, count, depth % RUN == 0);
        }
        EACH_SHARED(i, at, B_RUNS) {
            int k = (uint)at / (WIDTH / RUN), col = (uint)at % (WIDTH / RUN) * RUN;
            b_next[i] = fetch(b + k * cols + col, k < rest ? width - col : 0, cols % RUN == 0);
        }
        if (rest < end - start) {
#pragma unroll 1 /* or its loads would all be made at once, and take more registers */
            for (int k = 0; k < SLICE; k++) {
                local const wide *b_row = b_slice + k * (WIDTH / RUN);
                UNROLLED for (int i = 0; i < TILE; i += RUN) {
                    run factors = {a_slice[k][i / RUN * DOWN + Y].all};
                    UNROLLED for (int r = 0; r < RUN; r++) {
                        UNROLLED for (int j = 0; j < TILE_COLS / RUN; j++) {
                            sums[i + r][j] += factors.each[r] * b_row[j * ACROSS + X];
                        }
                    }
                }
            }
        }
        MEET();
        EACH_SHARED(i, at, A_RUNS) {
            int row = (uint)at / (SLICE / RUN), k = (uint)at % (SLICE / RUN) * RUN;
            UNROLLED for (int r = 0; r < RUN; r++) {
                ((local T *)a_slice[k + r])[row] = a_next[i].each[r];
            }
        }
        EACH_SHARED(i, at, B_RUNS) b_slice[at] = b_next[i];
        MEET();
    }
    UNROLLED for (int i = 0; i < TILE; i++) {
        UNROLLED for (int j = 0; j < TILE_COLS / RUN; j++) {
            int row = (i / RUN * DOWN + Y) * RUN + i % RUN, col = (j * ACROSS + X) * RUN;
            if (row < height)
                update(c + row * cols + col, width - col, cols % RUN == 0, sums[i][j], alpha, beta);
        }
    }
}

#elif VARIANT == 2

T cell(global const T *matrix, long rows, long cols, long row, long col) {
    return row < rows && col < cols ? matrix[row * cols + col] : 0;
}

/* "tiled": the group loads a slice of A and of B into local memory, where all its items use it. */
MATMUL(multiply) {
    local T a_slice[HEIGHT][SLICE], b_slice[SLICE][WIDTH];
    long row = TOP + Y, col = LEFT + X;
    T sum = 0;
    for (long first = start; first < end; first += SLICE) {
        for (int k = X; k < SLICE; k += ACROSS)
            a_slice[Y][k] = cell(a, rows, depth, row, first + k);
        for (int k = Y; k < SLICE; k += DOWN)
            b_slice[k][X] = cell(b, depth, cols, first + k, col);
        MEET();
        for (int k = 0; k < SLICE; k++)
            sum += a_slice[Y][k] * b_slice[k][X];
        MEET();
    }
    if (row < rows && col < cols)
        UPDATE(c[row * cols + col], sum);
}

#else

/* "naive": an item for each cell, and two loads from global memory for each multiplication. */
MATMUL(multiply) {
    long row = TOP + Y, col = LEFT + X;
    if (row >= rows || col >= cols)
        return;
    T sum = 0;
    for (long k = start; k < end; k++)
        sum += a[row * depth + k] * b[k * cols + col];
    UPDATE(c[row * cols + col], sum);
}

#endif
#endif
