/* Radix sort, least significant digit first. A pass counts each block's digits, turns the counts
 * into places, and moves the elements there in their order. O(n) for each digit. */
#define DIGITS (FOR_CPU ? 256 : 16)
#define SIGN ((BITS)1 << (8 * sizeof(BITS) - 1))

/* Flipping a negative float's bits puts the floats in order. The NaNs with a sign bit are then the
 * smallest keys, and the subtraction takes them round to the top. */
int digit_of(BITS x, long shift) {
#if IS_FLOAT
    BITS key = (x & SIGN ? ~x : x ^ SIGN) - (((BITS)1 << (sizeof(BITS) == 8 ? 52 : 23)) - 1);
#else
    BITS key = sizeof(BITS) > 1 ? x ^ SIGN : x;
#endif
    return key >> shift & (DIGITS - 1);
}

/* The table has a row for each digit, and a column for each block. */
#define CELL(digit) ((digit)*get_num_groups(0) + BLOCK)

KERNEL count_digits(global const BITS *a, global TOTAL *table, long n, long block, long shift) {
#if FOR_CPU
    uint counts[DIGITS][GROUP]; /* private, since it could not shrink to fit local memory */
#else
    local uint counts[DIGITS][GROUP];
#endif
    for (int digit = 0; digit < DIGITS; digit++)
        counts[digit][ITEM] = 0;
    long end = min(n, (BLOCK + 1) * block);
    for (long i = BLOCK * block + ITEM; i < end; i += GROUP)
        counts[digit_of(a[i], shift)][ITEM]++;
    MEET();
    for (int digit = ITEM; digit < DIGITS; digit += GROUP) {
        TOTAL sum = 0;
        for (int item = 0; item < GROUP; item++)
            sum += counts[digit][(item + digit) % GROUP]; /* staggered over the banks */
        table[CELL(digit)] = sum;
    }
}

/* For one group. */
KERNEL find_places(global TOTAL *table, long cells) {
    local TOTAL room[GROUP];
    long share = ceil_div(cells, GROUP), first = ITEM * share, end = min(cells, first + share);
    TOTAL place = 0, all;
    for (long i = first; i < end; i++)
        place += table[i];
    place = group_prefix(place, room, &all);
    for (long i = first; i < end; i++) {
        TOTAL count = table[i];
        table[i] = place;
        place += count;
    }
}

#if FOR_CPU

KERNEL move(global const BITS *a, global BITS *out, global const TOTAL *table, long n, long block,
            long shift) {
    TOTAL places[DIGITS];
    for (int digit = 0; digit < DIGITS; digit++)
        places[digit] = table[CELL(digit)];
    long end = min(n, (BLOCK + 1) * block);
    for (long i = BLOCK * block; i < end; i++)
        out[places[digit_of(a[i], shift)]++] = a[i];
}

#else

#define CHUNK (GROUP * TILE)

/* A chunk is first sorted by its digit in local memory, so that it leaves in coalesced runs. */
KERNEL move(global const BITS *a, global BITS *out, global const TOTAL *table, long n, long block,
            long shift) {
    local TOTAL room[GROUP], places[DIGITS];
    local BITS chunk[CHUNK];
    local ushort ranks[DIGITS * GROUP], starts[DIGITS + 1];
    for (int digit = ITEM; digit < DIGITS; digit += GROUP)
        places[digit] = table[CELL(digit)];
    long end = min(n, (BLOCK + 1) * block);
    for (long first = BLOCK * block; first < end; first += CHUNK) {
        int count = min((long)CHUNK, end - first), mine = clamp(count - ITEM * TILE, 0, TILE);
        for (int i = ITEM; i < count; i += GROUP)
            chunk[i] = a[first + i];
        for (int digit = 0; digit < DIGITS; digit++)
            ranks[digit * GROUP + ITEM] = 0;
        MEET();
        BITS own[TILE];
        for (int i = 0; i < TILE; i++) {
            own[i] = i < mine ? chunk[ITEM * TILE + i] : 0;
            ranks[digit_of(own[i], shift) * GROUP + ITEM] += i < mine;
        }
        MEET();

        /* The prefix sums of the counts, by digit and then by item, are the ranks. */
        TOTAL rank = 0, all;
        for (int i = 0; i < DIGITS; i++)
            rank += ranks[ITEM * DIGITS + i];
        rank = group_prefix(rank, room, &all);
        for (int i = 0; i < DIGITS; i++) {
            ushort here = ranks[ITEM * DIGITS + i];
            ranks[ITEM * DIGITS + i] = rank;
            rank += here;
        }
        MEET();
        for (int digit = ITEM; digit <= DIGITS; digit += GROUP)
            starts[digit] = digit < DIGITS ? ranks[digit * GROUP] : count;
        MEET();
        for (int i = 0; i < TILE; i++)
            if (i < mine)
                chunk[ranks[digit_of(own[i], shift) * GROUP + ITEM]++] = own[i];
        MEET();

        for (int i = ITEM; i < count; i += GROUP) {
            int digit = digit_of(chunk[i], shift);
            out[places[digit] + i - starts[digit]] = chunk[i];
        }
        MEET();
        for (int digit = ITEM; digit < DIGITS; digit += GROUP)
            places[digit] += starts[digit + 1] - starts[digit];
        MEET();
    }
}

#endif
