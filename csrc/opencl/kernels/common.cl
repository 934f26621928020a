/* What every built-in kernel starts with. The host defines:
 *
 *     T, BITS   the elements' type, and the unsigned type of its size
 *     TOTAL     the type that they add up in; with COUNTS, that of a count
 *     OUT       the type of the result's elements
 *     OPERATION how totals are joined: 0 to 3 for a sum, a product, a minimum and a maximum
 *     VARIANT   0 for a CPU's, whose GROUP is 1; MODE tells apart kernels that share a file
 *     GROUP     the work-items in a group, a power of two
 *     TILE      how much each takes on
 *     LANES     the elements in a vector
 *
 * Work-items meet only at barriers, and groups only between launches. A long range is launched in
 * pieces, so a function learns from its last parameter, `first_block`, where its piece starts.
 * Buffers start at multiples of 64 bytes. */
#if HAS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define FOR_CPU (VARIANT == 0)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define ITEM ((int)get_local_id(0))
#define BLOCK (first_block + (long)get_group_id(0))
#define MEET() barrier(CLK_LOCAL_MEM_FENCE)
#define UNROLLED _Pragma("unroll")

/* A group as a rectangle, in which neighbouring items lie side by side. */
#define ACROSS (GROUP < 16 ? GROUP : 16)
#define DOWN (GROUP / ACROSS)

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define VECTOR(type) JOIN(type, LANES)
#define CONVERT(type, value) JOIN(convert_, type)(value)
#define LOAD(address) VECTOR(vload)(0, address)
#define STORE(value, address) VECTOR(vstore)(value, 0, address)

typedef VECTOR(T) lanes;

/* For scalars and vectors alike. Unlike in fmin and fmax, a NaN stays, and -0 is less than +0. */
#if IS_FLOAT
#define BEATS(x, low, high) ((low) < (high) || (x) != (x) || ((low) == (high) && signbit(low)))
#define LARGEST INFINITY
#define LEAST (-INFINITY)
#else
#define BEATS(x, low, high) ((low) < (high))
#define LARGEST_uchar UCHAR_MAX
#define LARGEST_int INT_MAX
#define LARGEST_long LONG_MAX
#define LARGEST JOIN(LARGEST_, T)
#define LEAST ((T)~LARGEST)
#endif

/* NONE is the total of no elements. */
#if OPERATION == 0
#define COMBINE(a, b) ((a) + (b))
#define NONE 0
#elif OPERATION == 1
#define COMBINE(a, b) ((a) * (b))
#define NONE 1
#elif OPERATION == 2
#define COMBINE(a, b) (BEATS(b, b, a) ? (b) : (a))
#define NONE LARGEST
#else
#define COMBINE(a, b) (BEATS(b, a, b) ? (b) : (a))
#define NONE LEAST
#endif
#define ADD_TO(total, more) total = COMBINE(total, more)

long ceil_div(long a, long b) {
    return (a + b - 1) / b;
}

TOTAL add_lanes(VECTOR(TOTAL) values) {
    TOTAL each[LANES], sum = NONE;
    STORE(values, each);
    for (int lane = 0; lane < LANES; lane++)
        ADD_TO(sum, each[lane]);
    return sum;
}

/* The sum over the group, by a tree, for every item. `room` has GROUP places. */
TOTAL group_sum(TOTAL own, local TOTAL *room) {
    room[ITEM] = own;
    MEET();
    for (int reach = GROUP / 2; reach > 0; reach /= 2) {
        if (ITEM < reach)
            ADD_TO(room[ITEM], room[ITEM + reach]);
        MEET();
    }
    TOTAL sum = room[0];
    MEET();
    return sum;
}

/* The sum over the items before this one, and that over all. An item scans each row of the group,
 * and then one scans the rows' ends. The rows are stored as columns, to lie in different banks. */
TOTAL group_prefix(TOTAL own, local TOTAL *room, TOTAL *sum) {
    local TOTAL *ends = room + GROUP - DOWN;
    int x = ITEM % ACROSS, y = ITEM / ACROSS;
    room[x * DOWN + y] = own;
    MEET();
    for (int at = DOWN + ITEM; ITEM < DOWN && at < GROUP; at += DOWN)
        ADD_TO(room[at], room[at - DOWN]);
    MEET();
    for (int row = 1; ITEM == 0 && row < DOWN; row++)
        ADD_TO(ends[row], ends[row - 1]);
    MEET();
    TOTAL before = y > 0 ? ends[y - 1] : NONE;
    if (x > 0)
        ADD_TO(before, room[(x - 1) * DOWN + y]);
    *sum = ends[DOWN - 1];
    MEET();
    return before;
}
