#include "base/vector.h"
#include "kernels/stencil/stencil.h"

/* Each row needs three vector registers. */
enum { ROWS_AT_ONCE = PL_VECTOR_BYTES == 64 ? 8 : 4 };

/* For each column of those. Spread over the whole step, the fetches leave the loads some room. */
enum { FETCH_BYTES = PL_VECTOR_BYTES * ROWS_AT_ONCE / PL_BAND_ROWS };

#define T double
#include "kernels/stencil/band_template.h"
#define T float
#include "kernels/stencil/band_template.h"

void PL_FOR_THIS_ISA(pl_step_band)(const pl_job *job, const pl_band *band, void *remembered,
                                   const char *fetch) {
    if (job->out->dtype == PARLAB_F64)
        step_band_double((pl_rule)job->mode, band, remembered, fetch);
    else
        step_band_float((pl_rule)job->mode, band, remembered, fetch);
}

void PL_FOR_THIS_ISA(pl_fold_row)(const pl_job *job, void *to, const void *from, int64_t bytes,
                                  bool unfolds) {
    if (job->out->dtype == PARLAB_F64)
        fold_row_double(to, from, bytes / PL_VECTOR_BYTES, unfolds);
    else
        fold_row_float(to, from, bytes / PL_VECTOR_BYTES, unfolds);
}

double PL_FOR_THIS_ISA(pl_jacobi_residual)(const pl_job *job, int64_t row) {
    return job->out->dtype == PARLAB_F64 ? row_residual_double(job, row)
                                         : row_residual_float(job, row);
}
