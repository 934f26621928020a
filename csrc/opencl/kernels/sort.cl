/* Radix sort, least significant digit first. A pass counts each block's digits, turns the counts
 * into places, and moves the keys there in their order. O(n) for each digit.
 *
 * On a GPU a pass leaves each key's next digit in a byte, so only the first count reads the keys.
 * Keys of 32 bits then make n + 4 * 2n + 3 * n/2 = 10.5n trips, and no group waits for another. */
#define DIGIT_BITS (FOR_CPU || GROUP >= 32 ? 8 : 4) /* so that a small group fits any device */
#define RADIX (1 << DIGIT_BITS)
#define KEY_BITS (8 * (int)sizeof(BITS))
#define SIGN ((BITS)1 << (KEY_BITS - 1))

/* Flipping a negative float's bits puts the floats in order. The NaNs with a sign bit are then the
 * smallest keys, and the subtraction takes them round to the top. */
int digit_of(BITS x, int shift) {
#if IS_FLOAT
    BITS key = (x & SIGN ? ~x : x ^ SIGN) - (((BITS)1 << (sizeof(BITS) == 8 ? 52 : 23)) - 1);
#else
    BITS key = sizeof(BITS) > 1 ? x ^ SIGN : x;
#endif
    return key >> shift & (RADIX - 1);
}

/* The tables have a row for each block, and a column for each digit. This gives each block the
 * number of a digit's keys in the blocks before it. A group takes ACROSS columns, in DOWN parts. */
KERNEL find_places(global const uint *counts, global TOTAL *places, global TOTAL *totals,
                   long blocks, long first_block) {
    local TOTAL parts[DOWN][ACROSS];
    int x = ITEM % ACROSS, y = ITEM / ACROSS;
    long digit = BLOCK * ACROSS + x, share = ceil_div(blocks, DOWN);
    long first = y * share, end = min(blocks, first + share);
    TOTAL place = 0;
    for (long row = first; y < DOWN - 1 && row < end; row++)
        place += counts[row * RADIX + digit];
    parts[y][x] = place;
    MEET();
    place = 0;
    for (int before = 0; before < y; before++)
        place += parts[before][x];
    for (long row = first; row < end; row++) {
        places[row * RADIX + digit] = place;
        place += counts[row * RADIX + digit];
    }
    if (y == DOWN - 1)
        totals[digit] = place;
}

#if FOR_CPU

KERNEL count_digits(global const BITS *a, global const uchar *digits, global uint *counts, long n,
                    long block, long shift, long first_block) {
    uint own[RADIX] = {0};
    long end = min(n, (BLOCK + 1) * block);
    for (long i = BLOCK * block; i < end; i++)
        own[digit_of(a[i], shift)]++;
    for (int digit = 0; digit < RADIX; digit++)
        counts[BLOCK * RADIX + digit] = own[digit];
}

KERNEL move(global const BITS *a, global BITS *out, global uchar *digits,
            global const TOTAL *places, global const TOTAL *totals, long n, long block, long shift,
            long first_block) {
    TOTAL next[RADIX], smaller = 0;
    for (int digit = 0; digit < RADIX; digit++) {
        next[digit] = smaller + places[BLOCK * RADIX + digit];
        smaller += totals[digit];
    }
    long end = min(n, (BLOCK + 1) * block);
    for (long i = BLOCK * block; i < end; i++) {
        BITS key = a[i];
        out[next[digit_of(key, shift)]++] = key;
    }
}

#else

/* Neighbours add to different copies of the counters, since their digits are often the same. */
#define COPIES ((GROUP + 63) / 64)

KERNEL count_digits(global const BITS *a, global const uchar *digits, global uint *counts, long n,
                    long block, long shift, long first_block) {
    local uint near[RADIX * COPIES];
    for (int i = ITEM; i < RADIX * COPIES; i += GROUP)
        near[i] = 0;
    MEET();
    local uint *own = near + ITEM % COPIES;
    long first = BLOCK * block, end = min(n, first + block);
    long in_fours = shift > 0 ? end / 4 * 4 : first;
    for (long i = first + 4 * ITEM; i < in_fours; i += 4 * GROUP) {
        uint four = ((global const uint *)digits)[i / 4];
        for (int byte = 0; byte < 4; byte++)
            atomic_inc(own + (four >> 8 * byte & 255) * COPIES);
    }
    for (long i = in_fours + ITEM; i < end; i += GROUP)
        atomic_inc(own + (shift > 0 ? digits[i] : digit_of(a[i], 0)) * COPIES);
    MEET();
    for (int digit = ITEM; digit < RADIX; digit += GROUP) {
        uint sum = 0;
        for (int copy = 0; copy < COPIES; copy++)
            sum += near[digit * COPIES + copy];
        counts[BLOCK * RADIX + digit] = sum;
    }
}

#define CHUNK (GROUP * TILE)

/* Sorts the chunk by four bits, and keeps the order of equal ones. Each item counts its TILE keys,
 * and the prefix sums of all the counts, by value and then by item, are the keys' ranks. */
void sort_chunk(local BITS *chunk, int count, int shift, local ushort16 *rows, local TOTAL *room) {
    local ushort *ranks = (local ushort *)rows + ITEM;
    int mine = clamp(count - ITEM * TILE, 0, TILE);
    rows[ITEM] = 0;
    MEET();
    BITS own[TILE];
    for (int i = 0; i < TILE; i++) {
        own[i] = i < mine ? chunk[ITEM * TILE + i] : 0;
        ranks[(digit_of(own[i], shift) & 15) * GROUP] += i < mine;
    }
    MEET();
    const ushort16 counts = rows[ITEM], none = 0;
    ushort16 sums = counts + (ushort16)(none.s0, counts.s012, counts.s3456, counts.s789abcde);
    sums += (ushort16)(none.s01, sums.s01, sums.s2345, sums.s6789abcd);
    sums += (ushort16)(none.s0123, sums.s0123, sums.s456789ab);
    sums += (ushort16)(none.lo, sums.lo);
    TOTAL all;
    ushort before = group_prefix(sums.sf, room, &all);
    rows[ITEM] = sums - counts + before;
    MEET();
    for (int i = 0; i < TILE; i++)
        if (i < mine)
            chunk[ranks[(digit_of(own[i], shift) & 15) * GROUP]++] = own[i];
    MEET();
}

/* Where the block's next key of each digit goes: after all smaller digits and earlier blocks. */
void find_next(local TOTAL *next, global const TOTAL *places, global const TOTAL *totals,
               local TOTAL *room) {
    const int share = (RADIX + GROUP - 1) / GROUP, end = min(RADIX, (ITEM + 1) * share);
    TOTAL sum = 0, all;
    for (int digit = ITEM * share; digit < end; digit++) {
        next[digit] = sum + places[digit];
        sum += totals[digit];
    }
    sum = group_prefix(sum, room, &all);
    for (int digit = ITEM * share; digit < end; digit++)
        next[digit] += sum;
}

/* A chunk is first sorted by its digit in local memory, so that it leaves in coalesced runs. */
KERNEL move(global const BITS *a, global BITS *out, global uchar *digits,
            global const TOTAL *places, global const TOTAL *totals, long n, long block, long shift,
            long first_block) {
    local TOTAL room[GROUP], next[RADIX];
    local BITS chunk[CHUNK];
    local ushort16 ranks[GROUP];
    find_next(next, places + BLOCK * RADIX, totals, room);
    long end = min(n, (BLOCK + 1) * block);
    for (long first = BLOCK * block; first < end; first += CHUNK) {
        int count = min((long)CHUNK, end - first);
        for (int i = ITEM; i < count; i += GROUP)
            chunk[i] = a[first + i];
        for (int bits = 0; bits < DIGIT_BITS; bits += 4)
            sort_chunk(chunk, count, shift + bits, ranks, room);

        /* While the keys leave, `next` is the place that the chunk's start would have. */
        for (int i = ITEM; i < count; i += GROUP)
            if (i > 0 && digit_of(chunk[i], shift) != digit_of(chunk[i - 1], shift))
                next[digit_of(chunk[i], shift)] -= i;
        MEET();
        for (int i = ITEM; i < count; i += GROUP) {
            BITS key = chunk[i];
            TOTAL place = next[digit_of(key, shift)] + i;
            out[place] = key;
            if (shift + DIGIT_BITS < KEY_BITS)
                digits[place] = digit_of(key, shift + DIGIT_BITS);
        }
        MEET();
        for (int i = ITEM; i < count; i += GROUP)
            if (i == count - 1 || digit_of(chunk[i], shift) != digit_of(chunk[i + 1], shift))
                next[digit_of(chunk[i], shift)] += i + 1;
        MEET();
    }
}

#endif
