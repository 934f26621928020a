/* The sum of each block's products. A group reads its block as TILE streams at once, and
 * neighbouring items read neighbouring vectors. */
#define WIDEN(array, i) CONVERT(VECTOR(TOTAL), ((global const lanes *)array)[i])

KERNEL multiply_blocks(global const T *a, global const T *b, global TOTAL *totals, long n,
                       long block, long first_block) {
    local TOTAL room[GROUP];
    a += BLOCK * block;
    b += BLOCK * block;
    long count = min(block, n - BLOCK * block), stream = count / (LANES * TILE);
    VECTOR(TOTAL) sums[TILE];
    UNROLLED for (int s = 0; s < TILE; s++) sums[s] = 0;
    for (long i = ITEM; i < stream; i += GROUP) {
        UNROLLED for (int s = 0; s < TILE; s++) {
            sums[s] += WIDEN(a, s * stream + i) * WIDEN(b, s * stream + i);
        }
    }
    UNROLLED for (int s = 1; s < TILE; s++) sums[0] += sums[s];
    TOTAL sum = add_lanes(sums[0]);
    for (long i = stream * LANES * TILE + ITEM; i < count; i += GROUP)
        sum += (TOTAL)a[i] * (TOTAL)b[i];
    sum = group_sum(sum, room);
    if (ITEM == 0)
        totals[BLOCK] = sum;
}
