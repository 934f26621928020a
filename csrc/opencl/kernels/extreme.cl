/* The least or the greatest element of each block, which is not empty. A group reads its block as
 * TILE streams at once. */
KERNEL find_extremes(global const T *a, global T *extremes, long n, long block, long first_block) {
    local T room[GROUP];
    a += BLOCK * block;
    long count = min(block, n - BLOCK * block), stream = count / (LANES * TILE);
    T best = a[0], each[LANES];
    lanes bests[TILE];
    UNROLLED for (int s = 0; s < TILE; s++) bests[s] = best;
    for (long i = ITEM; i < stream; i += GROUP) {
        UNROLLED for (int s = 0; s < TILE; s++) {
            lanes next = ((global const lanes *)a)[s * stream + i];
            bests[s] = COMBINE(bests[s], next);
        }
    }
    UNROLLED for (int s = 1; s < TILE; s++) bests[0] = COMBINE(bests[0], bests[s]);
    STORE(bests[0], each);
    for (int lane = 0; lane < LANES; lane++)
        best = COMBINE(best, each[lane]);
    for (long i = stream * LANES * TILE + ITEM; i < count; i += GROUP)
        best = COMBINE(best, a[i]);

    room[ITEM] = best;
    MEET();
    for (int reach = GROUP / 2; reach > 0; reach /= 2) {
        if (ITEM < reach)
            room[ITEM] = COMBINE(room[ITEM], room[ITEM + reach]);
        MEET();
    }
    if (ITEM == 0)
        extremes[BLOCK] = room[0];
}
