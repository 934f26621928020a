/* Scans, and with COUNTS compaction, after sum.cl has found each block's total. No group
 * waits for another: each adds up the totals before its own. That is two reads and one write. */
TOTAL total_before(global const TOTAL *totals, long block, local TOTAL *room) {
    TOTAL sum = NONE;
    for (long i = ITEM; i < block; i += GROUP)
        ADD_TO(sum, totals[i]);
    return group_sum(sum, room);
}

#if FOR_CPU && COUNTS

/* It stores every element and advances past the kept ones, so it has no branch to mispredict. It
 * ends at the last kept one, or it would store into the next block's place. */
KERNEL scan_blocks(global const T *a, global OUT *out, global const TOTAL *totals, long n,
                   long block, long exclusive, long first_block) {
    local TOTAL room[GROUP];
    TOTAL place = total_before(totals, BLOCK, room), end = place + totals[BLOCK];
    for (long i = BLOCK * block; place < end; i++) {
        out[place] = a[i];
        place += TERM(a[i]);
    }
}

#elif FOR_CPU

typedef JOIN(TOTAL, 8) eight;

/* Eight sums in three shifted additions. */
KERNEL scan_blocks(global const T *a, global OUT *out, global const TOTAL *totals, long n,
                   long block, long exclusive, long first_block) {
    local TOTAL room[GROUP];
    const eight none = (TOTAL)NONE;
    TOTAL carry = total_before(totals, BLOCK, room);
    long i = BLOCK * block, end = min(n, i + block);
    for (; i + 8 <= end; i += 8) {
        eight sums = CONVERT(JOIN(TOTAL, 8), vload8(0, a + i));
        ADD_TO(sums, (eight)(none.s0, sums.s012, sums.s3456));
        ADD_TO(sums, (eight)(none.s01, sums.s01, sums.s2345));
        ADD_TO(sums, (eight)(none.lo, sums.lo));
        eight result = exclusive ? (eight)(none.s0, sums.s012, sums.s3456) : sums;
        vstore8(CONVERT(JOIN(OUT, 8), COMBINE(result, (eight)(carry))), 0, out + i);
        ADD_TO(carry, sums.s7);
    }
    for (; i < end; i++) {
        out[i] = (OUT)(exclusive ? carry : COMBINE(carry, TERM(a[i])));
        ADD_TO(carry, TERM(a[i]));
    }
}

#else

#define CHUNK (GROUP * TILE)

/* A chunk passes through local memory, so that each item can work on TILE consecutive elements
 * while the group's reads and writes stay coalesced. */
KERNEL scan_blocks(global const T *a, global OUT *out, global const TOTAL *totals, long n,
                   long block, long exclusive, long first_block) {
    local TOTAL room[GROUP];
    local OUT chunk[CHUNK];
    TOTAL carry = total_before(totals, BLOCK, room);
    long end = min(n, (BLOCK + 1) * block);
    for (long first = BLOCK * block; first < end; first += CHUNK) {
        for (int i = ITEM; i < CHUNK; i += GROUP)
            chunk[i] = first + i < end ? a[first + i] : (T)NONE;
        MEET();
        OUT own[TILE];
        TOTAL sum = NONE, whole;
        for (int i = 0; i < TILE; i++) {
            own[i] = chunk[ITEM * TILE + i];
            ADD_TO(sum, TERM(own[i]));
        }
        sum = group_prefix(sum, room, &whole);
#if COUNTS
        for (int i = 0; i < TILE; i++)
            if (own[i] != 0)
                chunk[sum++] = own[i];
        long place = carry, count = whole;
#else
        ADD_TO(sum, carry);
        for (int i = 0; i < TILE; i++) {
            chunk[ITEM * TILE + i] = (OUT)(exclusive ? sum : COMBINE(sum, TERM(own[i])));
            ADD_TO(sum, TERM(own[i]));
        }
        long place = first, count = min((long)CHUNK, end - first);
#endif
        MEET();
        for (int i = ITEM; i < count; i += GROUP)
            out[place + i] = chunk[i];
        ADD_TO(carry, whole);
        MEET();
    }
}

#endif
