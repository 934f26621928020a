/* The matrix product C = alpha A B + beta C, with A of m x k and B of k x n: 2 m n k flops. */
#ifndef PL_KERNELS_MATMUL_H
#define PL_KERNELS_MATMUL_H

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

/* The order ijk is the textbook variant. */
typedef enum { PL_IKJ, PL_JIK, PL_JKI, PL_KIJ, PL_KJI, PL_TILED } pl_loop_order;

/* The job's mode is the order, and its arrays are contiguous. */
pl_status pl_matmul_in_order(pl_job *job, pl_error *error);

pl_status pl_matmul_tuned(pl_job *job, pl_error *error);

#endif
