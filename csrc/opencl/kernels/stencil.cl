/* Steps of blur (MODE 0), Jacobi (1) or Life (2). A rule reads the 3x3 box through AT(row, col),
 * whose arguments run from -1 to 1, and works on elements or on vectors of them. */
#define ALIVE(V, x) ((x) != (V)0 ? (V)1 : (V)0)

#if MODE == 0
#define THREE(AT, row) ((AT(row, -1) + AT(row, 1)) + AT(row, 0))
#define RULE(V, AT) (((THREE(AT, -1) + THREE(AT, 1)) + THREE(AT, 0)) / 9)
#elif MODE == 1
#define RULE(V, AT) (((AT(-1, 0) + AT(1, 0)) + (AT(0, -1) + AT(0, 1))) / 4)
#else
/* Three neighbours, or two and the cell itself: twice the neighbours and the cell make 5 to 7. */
#define THREE(V, AT, row) (ALIVE(V, AT(row, -1)) + ALIVE(V, AT(row, 0)) + ALIVE(V, AT(row, 1)))
#define SCORE(V, AT)                                                                               \
    ((V)2 * (THREE(V, AT, -1) + THREE(V, AT, 0) + THREE(V, AT, 1)) - ALIVE(V, AT(0, 0)))
#define RULE(V, AT) (SCORE(V, AT) >= (V)5 && SCORE(V, AT) <= (V)7 ? (V)1 : (V)0)
#endif

/* The index that stands for `i`, which may lie a little outside [0, count). A clamped grid goes on
 * as its mirror image, which stays one since the rules are symmetric, even in their rounding. */
long inside(long i, long count, long wraps) {
    while (i < 0 || i >= count)
        i = i < 0 ? (wraps ? i + count : -1 - i) : (wraps ? i - count : 2 * count - 1 - i);
    return i;
}

#define ADVANCE(name)                                                                              \
    KERNEL name(global const T *restrict from, global T *restrict to, long rows, long cols,        \
                long wraps, long steps, long first_block)

#if FOR_CPU

/* A vector at any element. PoCL's vload would fetch it in pairs. */
typedef lanes unaligned __attribute__((aligned(sizeof(T))));
#define VECTOR_AT(space, address) (*(space unaligned *)(address))

/* For one step, a work-item takes TILE rows. The caches hold the halo. */
ADVANCE(step_rows) {
    for (long row = BLOCK * TILE; row < min(rows, (BLOCK + 1) * TILE); row++) {
        global const T *lines[] = {from + inside(row - 1, rows, wraps) * cols, from + row * cols,
                                   from + inside(row + 1, rows, wraps) * cols};
#define ELEMENT(i, j) lines[1 + (i)][inside(col + (j), cols, wraps)]
#define ELEMENTS(i, j) VECTOR_AT(global const, lines[1 + (i)] + col + (j))
        long col = 0;
        to[row * cols] = RULE(T, ELEMENT);
        for (col = 1; col + LANES < cols; col += LANES)
            VECTOR_AT(global, to + row * cols + col) = RULE(lanes, ELEMENTS);
        for (; col < cols; col++)
            to[row * cols + col] = RULE(T, ELEMENT);
    }
}

#if TILE >= 4 /* a smaller one means that local memory is short */

#define MOST_STEPS 8
#define HEIGHT 128
#define WIDTH (16 * LANES)
#define MARGIN (LANES > MOST_STEPS ? LANES : MOST_STEPS) /* the halo, in whole vectors */
#define PITCH (WIDTH + 2 * MARGIN + LANES)

/* The rows of a patch flow through a stage for each step. A stage keeps its last three rows, from
 * which the next one makes a row. Each step spoils one more ring of the halo. */
ADVANCE(step_patches) {
    local lanes room[(3 * MOST_STEPS * PITCH) / LANES + 1];
    for (int i = 0; i < sizeof room / sizeof *room; i++)
        room[i] = 0;
    long across = ceil_div(cols, WIDTH);
    long top = BLOCK / across * HEIGHT, left = BLOCK % across * WIDTH;
    int height = min((long)HEIGHT, rows - top), width = min((long)WIDTH, cols - left);
#define LINE(stage, y) ((local T *)room + (3 * (stage) + (y) % 3) * PITCH + LANES + MARGIN)
#define IN_LINES(i, j) VECTOR_AT(local const, lines[1 + (i)] + x + (j))
    for (int y = 0; y < height + 2 * steps; y++) {
        global const T *source = from + inside(top + y - steps, rows, wraps) * cols;
        int first = max(-left, (long)-MARGIN), x = first;
        for (; x < width + MARGIN && left + x + LANES <= cols; x += LANES)
            VECTOR_AT(local, LINE(0, y) + x) = VECTOR_AT(global const, source + left + x);
        for (; x < width + steps; x++)
            LINE(0, y)[x] = source[inside(left + x, cols, wraps)];
        for (x = -steps; x < first; x++)
            LINE(0, y)[x] = source[inside(left + x, cols, wraps)];

        for (int stage = 1; stage <= steps && 2 * stage <= y; stage++) {
            int row = y - stage;
            local const T *lines[] = {LINE(stage - 1, row - 1), LINE(stage - 1, row),
                                      LINE(stage - 1, row + 1)};
            local T *made = stage < steps ? LINE(stage, row) : LINE(0, y + 1); /* which is spent */
            for (x = -MARGIN; x < width + MARGIN; x += LANES)
                VECTOR_AT(local, made + x) = RULE(lanes, IN_LINES);
            if (stage < steps)
                continue;
            global T *target = to + (top + row - steps) * cols + left;
            for (x = 0; x + LANES <= width; x += LANES)
                VECTOR_AT(global, target + x) = VECTOR_AT(local, made + x);
            for (; x < width; x++)
                target[x] = made[x];
        }
    }
}

#endif
#else

#define HEIGHT (DOWN * TILE)
#define WIDTH (4 * ACROSS)
#define MOST_STEPS (HEIGHT < 16 ? (HEIGHT + 3) / 4 : 4)

/* An item steps strips of four cells, one below another, which share most of their loads. The
 * strips cover all of the patch but its rim. */
#define STRIP 4
#define STRIPS_ACROSS (WIDTH + 2 * MOST_STEPS - 2)
#define STRIPS_DOWN ((HEIGHT + 2 * MOST_STEPS - 2 + STRIP - 1) / STRIP)
#define STRIPS (STRIPS_ACROSS * STRIPS_DOWN)
#define PITCH (STRIPS_ACROSS + 2)
#define CELLS ((STRIP * STRIPS_DOWN + 2) * PITCH)
#define SHARE ((STRIPS + GROUP - 1) / GROUP)
#define EACH_STRIP(s, strip)                                                                       \
    UNROLLED for (uint s = 0, strip = ITEM; s < SHARE; s++, strip += GROUP) if (strip < STRIPS)
#define STRIP_AT(strip)                                                                            \
    (patch + ((strip) / STRIPS_ACROSS * STRIP + 1) * PITCH + (strip) % STRIPS_ACROSS + 1)

/* The group reads its cells and a halo into local memory, and takes all the steps there. Each step
 * spoils one more ring of the halo, which is therefore as deep as the steps are many. */
ADVANCE(step_patches) {
    local T patch[CELLS];
    long across = ceil_div(cols, WIDTH);
    long top = BLOCK / across * HEIGHT, left = BLOCK % across * WIDTH;
    int height = min((long)HEIGHT, rows - top), width = min((long)WIDTH, cols - left), halo = steps;
    for (int i = ITEM; i < CELLS; i += GROUP) {
        int y = i / PITCH - MOST_STEPS, x = i % PITCH - MOST_STEPS;
        if (y >= -halo && y < height + halo && x >= -halo && x < width + halo)
            patch[i] = from[inside(top + y, rows, wraps) * cols + inside(left + x, cols, wraps)];
        else
            patch[i] = 0;
    }
    MEET();
    for (int step = 0; step < halo; step++) {
        T next[SHARE][STRIP];
        EACH_STRIP(s, strip) {
#define ELEMENT(i, j) STRIP_AT(strip)[(row + (i)) * PITCH + (j)]
            UNROLLED for (int row = 0; row < STRIP; row++) next[s][row] = RULE(T, ELEMENT);
        }
        MEET();
        EACH_STRIP(s, strip) {
            UNROLLED for (int row = 0; row < STRIP; row++) ELEMENT(0, 0) = next[s][row];
        }
        MEET();
    }
    for (int i = ITEM; i < HEIGHT * WIDTH; i += GROUP) {
        int y = i / WIDTH, x = i % WIDTH;
        if (y < height && x < width)
            to[(top + y) * cols + left + x] = patch[(MOST_STEPS + y) * PITCH + MOST_STEPS + x];
    }
}

#endif

#if MODE == 1

/* Unlike fmax it keeps a NaN, which must not pass for convergence. */
#define WORSE(a, b) (isnan(b) || (b) > (a) ? (b) : (a))

KERNEL find_changes(global const T *before, global const T *after, global T *largest, long n,
                    long block, long first_block) {
    local T room[GROUP];
    long i = BLOCK * block + ITEM * LANES, end = min(n, (BLOCK + 1) * block);
    lanes most = 0;
    for (; i + LANES <= end; i += GROUP * LANES) {
        lanes change = fabs(LOAD(after + i) - LOAD(before + i));
        most = WORSE(most, change);
    }
    T each[LANES], worst = 0;
    STORE(most, each);
    for (int lane = 0; lane < LANES; lane++) {
        T rest = i + lane < end ? fabs(after[i + lane] - before[i + lane]) : 0;
        worst = WORSE(worst, each[lane]);
        worst = WORSE(worst, rest);
    }
    room[ITEM] = worst;
    MEET();
    if (ITEM == 0) {
        for (int item = 1; item < GROUP; item++)
            worst = WORSE(worst, room[item]);
        largest[BLOCK] = worst;
    }
}

#endif
