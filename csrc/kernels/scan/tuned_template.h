/* The scan of whole vectors of type T, which has as many lanes as the float type LIKE. */
#define LANES PL_LANES(T)
#define SHIFTED(v, by) PL_WINDOW(LIKE, zero, v, (16 * LANES - (by)) % LANES)

/* Returns where it stopped, and leaves the total up to there in `*before`. */
static int64_t PL_TYPED(scan)(const pl_job *job, pl_range range, T *before) {
    typedef T vector PL_VECTOR;
    const T *a = job->in[0]->data;
    T *out = job->out->data;
    bool streams = pl_should_stream(job->out), exclusive = pl_is_exclusive(job);
    vector zero = {0}, carry = zero; /* from the range's start, where it rounds the least */
    /* The workers take blocks in turn, so this is likely to be our next: read it while we write. */
    int64_t ahead = job->team->p * (range.end - range.first) * (int64_t)sizeof(T);
    T base = *before;
    int64_t i = range.first;
    for (; i + LANES <= range.end; i += LANES) {
        __builtin_prefetch((const char *)(a + i) + ahead, 0, 2);
        vector sums = *(const vector *)(a + i);
        sums += SHIFTED(sums, 1);
        if (LANES > 2)
            sums += SHIFTED(sums, 2);
        if (LANES > 4)
            sums += SHIFTED(sums, 4);
        if (LANES > 8)
            sums += SHIFTED(sums, 8);
        vector result = sums;
        if (exclusive)
            result = SHIFTED(sums, 1);
        result = (result + carry) + base;
        carry += sums[LANES - 1];
        if (streams)
            pl_stream(out + i, (vector_double)result);
        else
            *(vector *)(out + i) = result;
    }
    pl_end_streaming();
    *before += carry[0];
    return i;
}

#undef SHIFTED
#undef LANES
#undef LIKE
#undef T
