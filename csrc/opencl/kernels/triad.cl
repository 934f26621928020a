/* out = a + 3b. A group takes TILE vectors for each item, and neighbours take neighbouring ones. */

/* An ordinary store makes a CPU read the line first, which is a fourth stream. */
#if FOR_CPU && defined(__has_builtin) && defined(__x86_64__)
#if __has_builtin(__builtin_nontemporal_store) && __has_builtin(__builtin_ia32_sfence)
#define CAN_STREAM
#endif
#endif

KERNEL triad(global const T *a, global const T *b, global T *out, long n, long streams,
             long first_block) {
    global const lanes *x = (global const lanes *)a, *y = (global const lanes *)b;
    global lanes *z = (global lanes *)out;
    long i = BLOCK * GROUP * TILE + ITEM, end = min(n / LANES, (BLOCK + 1) * GROUP * TILE);
#ifdef CAN_STREAM
    for (; streams && i < end; i++)
        __builtin_nontemporal_store(x[i] + 3 * y[i], z + i);
    __builtin_ia32_sfence();
#endif
    for (; i < end; i += GROUP)
        z[i] = x[i] + 3 * y[i];
    for (i = n / LANES * LANES + ITEM; BLOCK == 0 && i < n; i += GROUP)
        out[i] = a[i] + 3 * b[i];
}
