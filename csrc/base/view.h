/* Views: arrays whose elements are some of another's. Element (row, col) lies
 * row * row_stride + col * col_stride elements after the first. A vector has one row.
 *
 * Strides are positive, and a view with several rows and several columns has one that is 1. */
#ifndef PL_BASE_VIEW_H
#define PL_BASE_VIEW_H

#include "base/array.h"
#include "base/common.h"

typedef struct {
    parlab_array array; /* the shape, the type and the first element; more only if contiguous */
    int64_t row_stride, col_stride;
} pl_view;

static inline pl_view pl_whole_view(parlab_array array) {
    return (pl_view){array, array.cols, 1};
}

/* Whether the elements lie as a parlab_array says: row by row, without gaps. */
static inline bool pl_is_contiguous(const pl_view *view) {
    return view->col_stride == 1 && (view->array.rows <= 1 || view->row_stride == view->array.cols);
}

/* The index into `view->array` of the element that is number `index`, counting row by row. */
static inline int64_t pl_view_offset(const pl_view *view, int64_t index) {
    if (pl_is_contiguous(view))
        return index;
    int64_t cols = view->array.cols;
    return index / cols * view->row_stride + index % cols * view->col_stride;
}

static inline void *pl_view_address(const pl_view *view, int64_t row, int64_t col) {
    int64_t offset = row * view->row_stride + col * view->col_stride;
    return (char *)view->array.data + offset * (int64_t)pl_dtype_size(view->array.dtype);
}

/* Each has the rank of `view`, unless it says otherwise. Ranges are not checked. */
pl_view pl_view_block(const pl_view *view, pl_range rows, pl_range cols);
pl_view pl_view_transpose(const pl_view *view); /* a vector becomes a matrix of one column */
pl_view pl_view_as_vector(const pl_view *view); /* of one row or one column */
pl_view pl_view_diagonal(const pl_view *view);  /* a vector */

/* Whether they share a byte. It is exact: neighbouring blocks or columns of a matrix do not. O(1)
 * for views of one matrix, and otherwise linear in the number of rows. */
bool pl_views_overlap(const pl_view *a, const pl_view *b);

/* Whether they have the same type and the same elements, each in the same place. */
bool pl_same_view(const pl_view *a, const pl_view *b);

/* Between views of one type and as many rows and columns, which do not overlap. `from` may have
 * strides of 0, to repeat an element. */
void pl_view_copy(const pl_view *from, const pl_view *to);

/* Each copies between a view and room for its elements without gaps. */
void pl_view_gather(const pl_view *from, void *to);
void pl_view_scatter(const void *from, const pl_view *to);

#endif
