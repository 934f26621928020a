/* The points of each block that lie in the quarter circle. They are the host's points (SplitMix64,
 * see base/random.h), and the test is in integers, so the estimate is the host's to the bit. */
typedef VECTOR(ulong) words;

KERNEL count_hits(global TOTAL *totals, long stream, long first, long n, long block,
                  long first_block) {
    local TOTAL room[GROUP];
    const ulong offsets[] = {0, 1, 2, 3, 4, 5, 6, 7};
    ulong end = first + min(n, (BLOCK + 1) * block);
    words hits = 0;
    for (ulong i = first + BLOCK * block + ITEM * LANES; i < end; i += GROUP * LANES) {
        words index = i + LOAD(offsets), bits = (ulong)stream + (index + 1) * 0x9E3779B97F4A7C15UL;
        bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9UL;
        bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBUL;
        bits ^= bits >> 31;
        words x = bits >> 33, y = bits & 0x7FFFFFFFUL;
        /* A difference has its top bit set where it is negative. */
        hits += ((x * x + y * y - (1UL << 62)) & (index - end)) >> 63;
    }
    TOTAL sum = group_sum(add_lanes(hits), room);
    if (ITEM == 0)
        totals[BLOCK] = sum;
}
