#include "base/view.h"

#include <string.h>

/* A stride that is never taken gets its usual value, so that contiguous views are known as such. */
static pl_view make_view(parlab_array layout, void *data, int64_t row_stride, int64_t col_stride) {
    layout.data = data;
    pl_view view = pl_whole_view(layout);
    if (layout.length > 0 && layout.rows > 1)
        view.row_stride = row_stride;
    if (layout.length > 0 && layout.cols > 1)
        view.col_stride = col_stride;
    return view;
}

pl_view pl_view_block(const pl_view *view, pl_range rows, pl_range cols) {
    parlab_array layout =
        pl_matrix_layout(view->array.dtype, rows.end - rows.first, cols.end - cols.first);
    layout.rank = view->array.rank;
    void *data =
        layout.length > 0 ? pl_view_address(view, rows.first, cols.first) : view->array.data;
    return make_view(layout, data, view->row_stride, view->col_stride);
}

pl_view pl_view_transpose(const pl_view *view) {
    const parlab_array *array = &view->array;
    return make_view(pl_matrix_layout(array->dtype, array->cols, array->rows), array->data,
                     view->col_stride, view->row_stride);
}

pl_view pl_view_as_vector(const pl_view *view) {
    const parlab_array *array = &view->array;
    return make_view(pl_vector_layout(array->dtype, array->length), array->data, 0,
                     array->rows == 1 ? view->col_stride : view->row_stride);
}

pl_view pl_view_diagonal(const pl_view *view) {
    const parlab_array *array = &view->array;
    return make_view(pl_vector_layout(array->dtype, pl_min(array->rows, array->cols)), array->data,
                     0, view->row_stride + view->col_stride);
}

/* The bytes of a view, in whatever order: `count` runs of `width` bytes, `pitch` apart. */
typedef struct {
    intptr_t start;
    int64_t count, width, pitch;
} runs;

static runs runs_of(const pl_view *view) {
    pl_view by_rows = view->col_stride == 1 ? *view : pl_view_transpose(view);
    int64_t size = (int64_t)pl_dtype_size(view->array.dtype);
    runs all = {(intptr_t)view->array.data, by_rows.array.rows, by_rows.array.cols * size,
                by_rows.row_stride * size};
    if (all.width == all.pitch)
        return (runs){all.start, 1, all.count * all.width, all.count * all.width};
    return all;
}

/* Only the first of the runs that ends after `start` can decide. */
static bool meets_run(runs all, intptr_t start, int64_t width) {
    int64_t past_first = start - all.start - all.width;
    int64_t run = past_first < 0 ? 0 : past_first / all.pitch + 1;
    return run < all.count && all.start + run * all.pitch < start + width;
}

static bool lies_before(const pl_view *a, const pl_view *b) {
    void *last = pl_view_address(a, a->array.rows - 1, a->array.cols - 1);
    return (uintptr_t)last + pl_dtype_size(a->array.dtype) <= (uintptr_t)b->array.data;
}

bool pl_views_overlap(const pl_view *a, const pl_view *b) {
    if (a->array.length == 0 || b->array.length == 0 || lies_before(a, b) || lies_before(b, a))
        return false;
    runs first = runs_of(a), second = runs_of(b);
    /* At one pitch, each later run lies among the other's as the first does. */
    if (first.pitch == second.pitch)
        return meets_run(first, second.start, second.width) ||
               meets_run(second, first.start, first.width);
    runs few = first.count < second.count ? first : second;
    runs many = first.count < second.count ? second : first;
    for (int64_t run = 0; run < few.count; run++)
        if (meets_run(many, few.start + run * few.pitch, few.width))
            return true;
    return false;
}

bool pl_same_view(const pl_view *a, const pl_view *b) {
    return pl_same_layout(&a->array, &b->array) && a->array.data == b->array.data &&
           a->col_stride == b->col_stride && (a->array.rows <= 1 || a->row_stride == b->row_stride);
}

/* Inlined with a constant `size`, each memcpy is one move. */
static inline __attribute__((always_inline)) void copy_strip(const pl_view *from, const pl_view *to,
                                                             pl_range cols, int64_t size) {
    int64_t from_step = from->col_stride * size, to_step = to->col_stride * size;
    for (int64_t row = 0; row < to->array.rows; row++) {
        const char *source = (const char *)from->array.data + row * from->row_stride * size;
        char *target = (char *)to->array.data + row * to->row_stride * size;
        for (int64_t col = cols.first; col < cols.end; col++)
            memcpy(target + col * to_step, source + col * from_step, (size_t)size);
    }
}

/* A transposition goes in narrow strips, to use each cache line whole before it is evicted. */
static void copy_elements(const pl_view *from, const pl_view *to) {
    enum { STRIP = 8 };
    int64_t cols = to->array.cols, size = (int64_t)pl_dtype_size(to->array.dtype);
    int64_t width = to->array.rows > 1 && from->col_stride > 0 ? STRIP : cols;
    for (int64_t left = 0; left < cols; left += width) {
        pl_range strip = {left, pl_min(left + width, cols)};
        if (size == 8)
            copy_strip(from, to, strip, 8);
        else if (size == 4)
            copy_strip(from, to, strip, 4);
        else
            copy_strip(from, to, strip, 1);
    }
}

void pl_view_copy(const pl_view *from, const pl_view *to) {
    if (to->array.length == 0)
        return;
    bool by_columns = to->array.rows > 1 && to->row_stride < to->col_stride;
    pl_view source = by_columns ? pl_view_transpose(from) : *from;
    pl_view target = by_columns ? pl_view_transpose(to) : *to;
    if (source.col_stride != 1 || target.col_stride != 1) {
        copy_elements(&source, &target);
        return;
    }
    size_t bytes = (size_t)target.array.cols * pl_dtype_size(target.array.dtype);
    for (int64_t row = 0; row < target.array.rows; row++)
        memcpy(pl_view_address(&target, row, 0), pl_view_address(&source, row, 0), bytes);
}

void pl_view_gather(const pl_view *from, void *to) {
    pl_view room = pl_whole_view(from->array);
    room.array.data = to;
    pl_view_copy(from, &room);
}

void pl_view_scatter(const void *from, const pl_view *to) {
    pl_view room = pl_whole_view(to->array);
    room.array.data = (void *)from;
    pl_view_copy(&room, to);
}
