/* Each vector is scanned in its register by log-step shifts, so only one addition in a vector waits
 * for the vector before. That is for sums which keep their type. */
#include "base/vector.h"
#include "kernels/scan/scan.h"

#define T double
#define LIKE double
#include "kernels/scan/tuned_template.h"
#define T float
#define LIKE float
#include "kernels/scan/tuned_template.h"
#define T uint64_t
#define LIKE double
#include "kernels/scan/tuned_template.h"

void PL_FOR_THIS_ISA(pl_scan_tuned)(const pl_job *job, pl_range range, pl_scalar before) {
    parlab_dtype dtype = job->in[0]->dtype;
    bool is_sum = pl_scan_operation(job) == PL_SUM;
    if (is_sum && dtype == PARLAB_F64) {
        range.first = scan_double(job, range, &before.real);
    } else if (is_sum && dtype == PARLAB_I64) {
        range.first = scan_uint64_t(job, range, &before.bits);
    } else if (is_sum && dtype == PARLAB_F32) {
        float total = (float)before.real;
        range.first = scan_float(job, range, &total);
        before.real = total;
    }
    pl_scan_plainly(job, range, before);
}
