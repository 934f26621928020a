/* The operations in type T, whose dtype is DTYPE. */

/* `count` is a multiple of GROUP. */
static void PL_TYPED(compute)(pl_operation operation, const T *a, const T *b, T *out,
                              int64_t count) {
#define LOOP(name)                                                                                 \
    case PL_EACH_##name:                                                                           \
        for (int64_t group = 0; group < count; group += GROUP)                                     \
            _Pragma("omp simd") for (int lane = 0; lane < GROUP; lane++) out[group + lane] =       \
                PL_TYPED(name)(a[group + lane], b[group + lane]);                                  \
        break;
#define CASE(name, operands, keeps_integers, nanoseconds) IF_DEFINED(keeps_integers)(LOOP(name))
    switch (operation) {
        PL_FOR_EACH_OPERATION(CASE)
    default:
        break;
    }
#undef CASE
#undef LOOP
}

/* Returns `count` elements from (row, col) on, and harmless ones up to the end of their group. */
static const T *PL_TYPED(load)(const pl_view *view, int64_t row, int64_t col, int64_t count,
                               T *buffer) {
    int64_t step = view->col_stride, offset = row * view->row_stride + col * step;
    if (view->array.dtype == DTYPE && step == 1 && count % GROUP == 0)
        return (const T *)view->array.data + offset;
#define CASE(dtype, FROM, TOTAL, field)                                                            \
    case dtype:                                                                                    \
        for (int64_t i = 0; step == 1 && i < count; i++)                                           \
            buffer[i] = (T)((const FROM *)view->array.data)[offset + i];                           \
        for (int64_t i = 0; step != 1 && i < count; i++)                                           \
            buffer[i] = (T)((const FROM *)view->array.data)[offset + i * step];                    \
        break;
    switch (view->array.dtype) { PL_FOR_EACH_DTYPE(CASE) }
#undef CASE
    for (int64_t i = count; i % GROUP != 0; i++)
        buffer[i] = 1;
    return buffer;
}

static void PL_TYPED(store)(const T *results, int64_t count, T *to, int64_t step, bool streams) {
    if (streams && count == BLOCK)
        for (int64_t i = 0; i < BLOCK; i += PL_LANES(T))
            pl_stream(to + i, *(const vector_double *)(results + i));
    else
        for (int64_t i = 0; i < count; i++)
            to[i * step] = results[i];
}

static bool PL_TYPED(has_zero)(const T *values, int64_t count) {
    bool found = false;
    for (int64_t i = 0; i < count; i++)
        found |= values[i] == 0;
    return found;
}

static bool PL_TYPED(apply)(const pl_elementwise *job, pl_range range, bool streams) {
    alignas(PL_CACHE_LINE) T buffers[2][BLOCK], results[BLOCK];
    const pl_view *out = &job->out;
    const T *in[2] = {NULL, NULL};
    int operands = pl_operations[job->operation].operands;
    bool divides = DTYPE == PARLAB_I64 &&
                   (job->operation == PL_EACH_floor_divide || job->operation == PL_EACH_modulo);
    int64_t cols = out->array.cols, row = range.first / cols, col = range.first % cols;
    for (int64_t left = range.end - range.first; left > 0;) {
        int64_t count = pl_min(pl_min(BLOCK, left), cols - col);
        for (int i = 0; i < operands; i++) {
            if (job->in[i].col_stride != 0)
                in[i] = PL_TYPED(load)(&job->in[i], row, col, count, buffers[i]);
            else if (in[i] == NULL) /* a number is loaded once */
                in[i] = PL_TYPED(load)(&job->in[i], 0, 0, BLOCK, buffers[i]);
        }
        const T *second = in[operands - 1];
        if (divides && PL_TYPED(has_zero)(second, count))
            return false;
        T *to = (T *)out->array.data + row * out->row_stride + col * out->col_stride;
        bool is_direct = !streams && out->col_stride == 1 && count % GROUP == 0;
        PL_TYPED(compute)
        (job->operation, in[0], second, is_direct ? to : results, pl_round_up(count, GROUP));
        if (!is_direct)
            PL_TYPED(store)(results, count, to, out->col_stride, streams);
        left -= count;
        row += col + count == cols;
        col = col + count == cols ? 0 : col + count;
    }
    pl_end_streaming();
    return true;
}

#undef IF_DEFINED
#undef DTYPE
#undef T
