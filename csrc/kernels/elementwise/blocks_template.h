/* The operations in type T, whose dtype is DTYPE. */

/* `count` is a multiple of GROUP. */
#define LOOP(name)                                                                                 \
    static void PL_TYPED(name##_all)(const T *a, const T *b, T out[], int64_t count) {             \
        for (int64_t group = 0; group < count; group += GROUP) {                                   \
            _Pragma("omp simd") for (int lane = 0; lane < GROUP; lane++) {                         \
                out[group + lane] = PL_TYPED(name)(a[group + lane], b[group + lane]);              \
            }                                                                                      \
        }                                                                                          \
    }
#define DEFINE_LOOP(name, operands, keeps_integers, time) IF_DEFINED(keeps_integers)(LOOP(name))
PL_FOR_EACH_OPERATION(DEFINE_LOOP)

#define LIST_LOOP(name, operands, keeps_integers, time)                                            \
    IF_DEFINED(keeps_integers)([PL_EACH_##name] = PL_TYPED(name##_all), )
static void (*const PL_TYPED(loops)[PL_OPERATION_COUNT])(const T *, const T *, T *, int64_t) = {
    PL_FOR_EACH_OPERATION(LIST_LOOP)};

/* It is inlined for a step of 1, which vectorises. */
PL_ALWAYS_INLINE void PL_TYPED(convert)(const parlab_array *from, int64_t offset, int64_t step,
                                        int64_t count, T *to) {
#define CASE(dtype, FROM, TOTAL, field)                                                            \
    case dtype:                                                                                    \
        for (int64_t i = 0; i < count; i++)                                                        \
            to[i] = (T)((const FROM *)from->data)[offset + i * step];                              \
        break;
    switch (from->dtype) { PL_FOR_EACH_DTYPE(CASE) }
}

/* Returns `count` elements from (row, col) on, and harmless ones up to the end of their group. A
 * number is in its buffer already. */
static inline const T *PL_TYPED(load)(const pl_view *view, int64_t row, int64_t col, int64_t count,
                                      T *buffer) {
    int64_t step = view->col_stride, offset = row * view->row_stride + col * step;
    if (step == 0)
        return buffer;
    if (view->array.dtype == DTYPE && step == 1 && count % GROUP == 0)
        return (const T *)view->array.data + offset;
    if (step == 1)
        PL_TYPED(convert)(&view->array, offset, 1, count, buffer);
    else
        PL_TYPED(convert)(&view->array, offset, step, count, buffer);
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
    for (int i = 0; i < 2; i++)
        if (job->in[i].col_stride == 0)
            PL_TYPED(convert)(&job->in[i].array, 0, 0, BLOCK, buffers[i]);
    const pl_view *out = &job->out;
    bool is_binary = pl_operations[job->operation].operands == 2;
    bool divides = out->array.dtype == PARLAB_I64 &&
                   (job->operation == PL_EACH_floor_divide || job->operation == PL_EACH_modulo);
    int64_t cols = out->array.cols, row = range.first / cols, col = range.first % cols;
    for (int64_t left = range.end - range.first; left > 0;) {
        int64_t count = pl_min(pl_min(BLOCK, left), cols - col);
        const T *a = PL_TYPED(load)(&job->in[0], row, col, count, buffers[0]);
        const T *b = is_binary ? PL_TYPED(load)(&job->in[1], row, col, count, buffers[1]) : a;
        if (divides && PL_TYPED(has_zero)(b, count))
            return false;
        T *to = (T *)out->array.data + row * out->row_stride + col * out->col_stride;
        bool is_direct = !streams && out->col_stride == 1 && count % GROUP == 0;
        PL_TYPED(loops)[job->operation](a, b, is_direct ? to : results, pl_round_up(count, GROUP));
        if (!is_direct)
            PL_TYPED(store)(results, count, to, out->col_stride, streams);
        left -= count;
        col += count;
        if (col == cols) {
            row++;
            col = 0;
        }
    }
    pl_end_streaming();
    return true;
}

#undef CASE
#undef LIST_LOOP
#undef DEFINE_LOOP
#undef LOOP
#undef IF_DEFINED
#undef DTYPE
#undef T
