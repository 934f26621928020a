/* The matrix product C = alpha A B + beta C, with A of m x k and B of k x n: 2 m n k flops. */
#ifndef PL_KERNELS_MATMUL_H
#define PL_KERNELS_MATMUL_H

#include "base/isa.h"
#include "kernels/staging.h"

enum { PL_ALPHA, PL_BETA }; /* its options */

/* As in BLAS, C is not read if beta is 0. */
typedef struct {
    double alpha, beta;
} pl_factors;

/* A job as three matrices. A vector on the right is a column, and one on the left is a row. */
typedef struct {
    pl_view a, b, c;
    pl_factors factors;
} pl_product;

static inline pl_product pl_product_of(const pl_job *job) {
    pl_product product = {pl_in_view(job, 0),
                          pl_in_view(job, 1),
                          pl_out_view(job),
                          {job->options[PL_ALPHA].real, job->options[PL_BETA].real}};
    if (job->in[1]->rank == 1) {
        product.b = pl_view_transpose(&product.b);
        product.c = pl_view_transpose(&product.c);
    }
    return product;
}

/* The part of a matrix that a function works on. */
typedef struct {
    pl_range rows, cols;
} pl_submatrix;

enum { PL_MOST_VECTOR_ROWS = 2048 };

/* The inner parts of the tuned product, for one element type and instruction set. A tile is the
 * piece of C that the registers hold, and a panel is the strip of A or B that one tile needs. */
typedef struct {
    int64_t tile_rows, tile_cols;

    /* Each copies a part of its matrix into panels, in the order in which `multiply` reads them.
     * The last panel is filled up with zeros. */
    void (*pack_a)(const pl_view *a, pl_submatrix part, void *panels);
    void (*pack_b)(const pl_view *b, pl_submatrix part, void *panels);

    /* Updates that part of C, whose rows have no gaps, with the product of the panels. */
    void (*multiply)(const void *a_panels, const void *b_panels, int64_t depth, const pl_view *c,
                     pl_submatrix part, pl_factors factors);

    /* Does up to PL_MOST_VECTOR_ROWS rows of a product whose B is one column, without gaps. */
    void (*multiply_vector)(const pl_product *product, pl_range rows);
} pl_matmul_routines;

typedef const pl_matmul_routines *pl_matmul_routines_of(parlab_dtype dtype);
PL_DECLARE_FOR_EACH_ISA(pl_matmul_routines_of, pl_find_matmul_routines);

/* The order ijk is the textbook variant. */
typedef enum { PL_IKJ, PL_JIK, PL_JKI, PL_KIJ, PL_KJI, PL_TILED } pl_loop_order;

/* The job's mode is the order, and its arrays are contiguous. */
pl_status pl_matmul_in_order(pl_job *job, pl_error *error);

pl_status pl_matmul_tuned(pl_job *job, pl_error *error);

#endif
