/* C = alpha A B + beta C, with A of rows x depth and B of depth x cols. Read it from the end: each
 * variant gets more multiplications out of a load than the one below it. */
#define MATMUL(name)                                                                               \
    KERNEL name(global const T *restrict a, global const T *restrict b, global T *restrict c,      \
                long rows, long depth, long cols, long alpha, long beta)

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
            long depth, long cols) {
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
        for (long k = 0; k < depth; k++) {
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

/* The part of C that a group computes, and the item's place in the group. */
#define HEIGHT (DOWN * TILE)
#define WIDTH (ACROSS * TILE)
#define TOP (BLOCK / ceil_div(cols, WIDTH) * HEIGHT)
#define LEFT (BLOCK % ceil_div(cols, WIDTH) * WIDTH)
#define X (ITEM % ACROSS)
#define Y (ITEM / ACROSS)
#define SLICE (TILE > 4 ? 8 : 16) /* of the depth, in local memory at once */

T cell(global const T *matrix, long rows, long cols, long row, long col) {
    return row < rows && col < cols ? matrix[row * cols + col] : 0;
}

#if VARIANT == 1

/* "registers": each item keeps TILE x TILE cells, so 2 TILE loads from local memory feed TILE^2
 * multiplications. The next slice is fetched while this one is used. An item's cells come in runs
 * of four, which is one wide load, and neighbours' runs lie side by side, in different banks. */
#define RUN (TILE < 4 ? TILE : 4)
#define OWN(i, item, items) (((i) / RUN * (items) + (item)) * RUN + (i) % RUN)
#define SHARE(cells) (((cells) + GROUP - 1) / GROUP)
#define EACH_SHARED(i, at, cells)                                                                  \
    UNROLLED for (int i = 0, at = ITEM; i < SHARE(cells); i++, at += GROUP) if (at < (cells))

MATMUL(multiply) {
    local T a_slice[SLICE][HEIGHT + 4] __attribute__((aligned(32))); /* transposed */
    local T b_slice[SLICE][WIDTH] __attribute__((aligned(32)));
    T sums[TILE][TILE] = {{0}}, a_next[SHARE(HEIGHT * SLICE)], b_next[SHARE(SLICE * WIDTH)];
    long top = TOP, left = LEFT;
    for (long next = 0; next < depth + SLICE; next += SLICE) {
        EACH_SHARED(i, at, HEIGHT * SLICE) {
            a_next[i] = cell(a, rows, depth, top + at / SLICE, next + at % SLICE);
        }
        EACH_SHARED(i, at, SLICE * WIDTH) {
            b_next[i] = cell(b, depth, cols, next + at / WIDTH, left + at % WIDTH);
        }
        for (int k = 0; next > 0 && k < SLICE; k++) {
            UNROLLED for (int i = 0; i < TILE; i++) {
                UNROLLED for (int j = 0; j < TILE; j++) {
                    sums[i][j] += a_slice[k][OWN(i, Y, DOWN)] * b_slice[k][OWN(j, X, ACROSS)];
                }
            }
        }
        MEET();
        EACH_SHARED(i, at, HEIGHT * SLICE) a_slice[at % SLICE][at / SLICE] = a_next[i];
        EACH_SHARED(i, at, SLICE * WIDTH) b_slice[at / WIDTH][at % WIDTH] = b_next[i];
        MEET();
    }
    UNROLLED for (int i = 0; i < TILE; i++) {
        UNROLLED for (int j = 0; j < TILE; j++) {
            long row = top + OWN(i, Y, DOWN), col = left + OWN(j, X, ACROSS);
            if (row < rows && col < cols)
                UPDATE(c[row * cols + col], sums[i][j]);
        }
    }
}

#elif VARIANT == 2

/* "tiled": the group loads a slice of A and of B into local memory, where all its items use it. */
MATMUL(multiply) {
    local T a_slice[HEIGHT][SLICE], b_slice[SLICE][WIDTH];
    long row = TOP + Y, col = LEFT + X;
    T sum = 0;
    for (long first = 0; first < depth; first += SLICE) {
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
    for (long k = 0; k < depth; k++)
        sum += a[row * depth + k] * b[k * cols + col];
    UPDATE(c[row * cols + col], sum);
}

#endif
#endif
