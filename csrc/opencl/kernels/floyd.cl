/* Blocked Floyd-Warshall, O(n^3), on a copy that is stored tile by tile and padded with infinity.
 * Round k closes the tile (k, k), then relaxes the tiles in its row and column, then all others. */
#define CELLS (TILE * TILE)
#define TILE_AT(i, j) (d + ((i)*tiles + (j)) * CELLS)

/* The places in `findings`. */
#define BAD_WEIGHT 0
#define CYCLE_VERTEX 1 /* from 1 */

KERNEL enter(global const T *in, global T *d, global int *findings, long n, long tiles,
             long first_block) {
    for (int at = ITEM; at < CELLS; at += GROUP) {
        long row = BLOCK / tiles * TILE + at / TILE, col = BLOCK % tiles * TILE + at % TILE;
        T weight = row < n && col < n ? in[row * n + col] : INFINITY;
        if (!(weight > -INFINITY))
            atomic_or(&findings[BAD_WEIGHT], 1);
        d[BLOCK * CELLS + at] = row == col && !(weight < 0) ? 0 : weight;
    }
}

KERNEL leave(global const T *d, global T *out, long n, long tiles, long first_block) {
    for (int at = ITEM; at < CELLS; at += GROUP) {
        long row = BLOCK / tiles * TILE + at / TILE, col = BLOCK % tiles * TILE + at % TILE;
        if (row < n && col < n)
            out[row * n + col] = d[BLOCK * CELLS + at];
    }
}

#define SHORTER(a, b) ((b) < (a) ? (b) : (a))

/* For one group. Row and column k are set aside, since a negative cycle would change them. */
KERNEL close_pivot(global T *d, global int *findings, long tiles, long round, long first_block) {
    local T pivot[CELLS], row[TILE], column[TILE];
    for (int at = ITEM; at < CELLS; at += GROUP)
        pivot[at] = TILE_AT(round, round)[at];
    MEET();
    for (int k = 0; k < TILE; k++) {
        for (int i = ITEM; i < TILE; i += GROUP) {
            row[i] = pivot[k * TILE + i];
            column[i] = pivot[i * TILE + k];
            if (i == k && row[i] < 0)
                atomic_cmpxchg(&findings[CYCLE_VERTEX], 0, (int)round * TILE + k + 1);
        }
        MEET();
        for (int i = ITEM / ACROSS; i < TILE; i += DOWN)
            for (int j = ITEM % ACROSS; j < TILE; j += ACROSS)
                pivot[i * TILE + j] = SHORTER(pivot[i * TILE + j], column[i] + row[j]);
        MEET();
    }
    for (int at = ITEM; at < CELLS; at += GROUP)
        TILE_AT(round, round)[at] = pivot[at];
}

/* Tile (i, j) becomes the shorter of itself and the min-plus product of (i, k) and (k, j). */
KERNEL relax(global T *d, long tiles, long round, long in_cross, long first_block) {
    long i = BLOCK / (tiles - 1), j = BLOCK % (tiles - 1);
    j += j >= round;
    if (!in_cross) {
        i += i >= round;
    } else if (i == 0) {
        i = round;
    } else {
        i = j;
        j = round;
    }
    global T *own = TILE_AT(i, j);
#if FOR_CPU && TILE >= LANES
    /* A row of the tile stays in registers. */
    global const T *to = TILE_AT(i, round);
    global const lanes *from = (global const lanes *)TILE_AT(round, j);
    for (int row = 0; row < TILE; row++) {
        lanes best[TILE / LANES];
        UNROLLED for (int v = 0; v < TILE / LANES; v++) best[v] = LOAD(own + row * TILE + v * LANES);
        for (int k = 0; k < TILE; k++) {
            UNROLLED for (int v = 0; v < TILE / LANES; v++) {
                best[v] = SHORTER(best[v], to[row * TILE + k] + from[k * (TILE / LANES) + v]);
            }
        }
        UNROLLED for (int v = 0; v < TILE / LANES; v++) STORE(best[v], own + row * TILE + v * LANES);
    }
#else
    local T to[CELLS], from[CELLS];
    for (int at = ITEM; at < CELLS; at += GROUP) {
        to[at] = TILE_AT(i, round)[at];
        from[at] = TILE_AT(round, j)[at];
    }
    MEET();
    for (int at = ITEM; at < CELLS; at += GROUP) {
        T best = own[at];
        for (int k = 0; k < TILE; k++)
            best = SHORTER(best, to[at / TILE * TILE + k] + from[k * TILE + at % TILE]);
        own[at] = best;
    }
#endif
}
