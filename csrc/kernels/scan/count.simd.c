#include "base/simd.h"
#include "kernels/scan/scan.h"

#define COUNT(dtype, T, TOTAL, field)                                                              \
    case dtype:                                                                                    \
        for (int64_t i = range.first; i < range.end; i++)                                          \
            count += ((const T *)job->in[0]->data)[i] != 0;                                        \
        break;

pl_scalar PL_FOR_THIS_ISA(pl_count_nonzero)(const pl_job *job, pl_range range, pl_scalar before) {
    int64_t count = before.integer;
    switch (job->in[0]->dtype) { PL_FOR_EACH_DTYPE(COUNT) }
    return (pl_scalar){.integer = count};
}
