/* The total of each block: its sum, or with COUNTS the elements that are not 0. A group reads its
 * block as TILE streams at once, and neighbouring items read neighbouring vectors. */
#if COUNTS
#define TERM(x) ((TOTAL)((x) != 0))
#define TERMS(x) (-CONVERT(VECTOR(TOTAL), (x) != (T)0)) /* a vector's true is -1 */
#else
#define TERM(x) ((TOTAL)(x))
#define TERMS(x) CONVERT(VECTOR(TOTAL), x)
#endif

KERNEL add_blocks(global const T *a, global TOTAL *totals, long n, long block, long first_block) {
    local TOTAL room[GROUP];
    a += BLOCK * block;
    long count = min(block, n - BLOCK * block), stream = count / (LANES * TILE);
    VECTOR(TOTAL) sums[TILE];
    UNROLLED for (int s = 0; s < TILE; s++) sums[s] = (TOTAL)NONE;
    for (long i = ITEM; i < stream; i += GROUP) {
        UNROLLED for (int s = 0; s < TILE; s++) {
            ADD_TO(sums[s], TERMS(((global const lanes *)a)[s * stream + i]));
        }
    }
    UNROLLED for (int s = 1; s < TILE; s++) ADD_TO(sums[0], sums[s]);
    TOTAL sum = add_lanes(sums[0]);
    for (long i = stream * LANES * TILE + ITEM; i < count; i += GROUP)
        ADD_TO(sum, TERM(a[i]));
    sum = group_sum(sum, room);
    if (ITEM == 0)
        totals[BLOCK] = sum;
}
