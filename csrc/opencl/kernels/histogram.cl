/* A histogram in several copies of 32-bit counters, which a second launch adds up. Each copy has
 * one more bin, for values outside the others. */
#define LOCAL_BINS (128 * TILE * TILE) /* so that a smaller tile fits any device */

long bin_of(T x, long bins) {
#if IS_FLOAT
    if (!(x >= 0 && x < 1))
        return bins;
    /* The host multiplies in f64, where a float's product is exact. Ours may have rounded up. */
    T product = x * (T)bins;
    long bin = (long)product;
    return bin - (sizeof(T) == 4 && product == (T)bin && fma(x, (T)bins, -product) < 0);
#else
    return x >= 0 && x < bins ? x : bins;
#endif
}

KERNEL count(global const T *a, global uint *counters, long n, long block, long bins, long copies,
             long first_block) {
    counters += BLOCK % copies * (bins + 1);
    long first = BLOCK * block + ITEM, end = min(n, (BLOCK + 1) * block);
#if FOR_CPU
    /* Each block has a copy to itself. */
    for (long i = first; i < end; i++)
        counters[bin_of(a[i], bins)]++;
#else
    /* Atomic additions are far cheaper in local memory, which holds as many bins as it can. */
    local uint near[LOCAL_BINS];
    for (int bin = ITEM; bin < LOCAL_BINS; bin += GROUP)
        near[bin] = 0;
    MEET();
    for (long i = first; i < end; i += GROUP) {
        long bin = bin_of(a[i], bins);
        if (bin < LOCAL_BINS)
            atomic_inc(&near[bin]);
        else
            atomic_inc(&counters[bin]);
    }
    MEET();
    for (int bin = ITEM; bin < LOCAL_BINS; bin += GROUP)
        if (near[bin] != 0)
            atomic_add(&counters[bin], near[bin]);
#endif
}

KERNEL add_copies(global const uint *counters, global long *out, global TOTAL *strays, long bins,
                  long copies, long block, long first_block) {
    for (long bin = BLOCK * block + ITEM; bin < min(bins + 1, (BLOCK + 1) * block); bin += GROUP) {
        long sum = 0;
        for (long copy = 0; copy < copies; copy++)
            sum += counters[copy * (bins + 1) + bin];
        if (bin < bins)
            out[bin] = sum;
        else
            *strays = sum;
    }
}
