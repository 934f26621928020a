/* The work goes in blocks that stay in the first cache. An operand that has another type or has
 * gaps is first loaded into a buffer, so each operation needs only one loop for each type. */
#include <stdalign.h>

#include "base/vector.h"
#include "kernels/elementwise/elementwise.h"
#include "kernels/elementwise/operations.h"

/* The loops do whole groups. No element is left to scalar code, whose functions round otherwise,
 * so the result is the same for every p. */
enum { GROUP = 16, BLOCK = 128 };

#ifdef __clang__ /* it warns of the loops that call a function which has no vector form */
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

/* IF_DEFINED(keeps_integers)(code) drops the code of an operation that T does not have. */
#define IF_1(...) __VA_ARGS__
#define IF_0(...)

#define T double
#define DTYPE PARLAB_F64
#define IF_DEFINED(keeps_integers) IF_1
#include "kernels/elementwise/blocks_template.h"
#define T float
#define DTYPE PARLAB_F32
#define IF_DEFINED(keeps_integers) IF_1
#include "kernels/elementwise/blocks_template.h"
#define T int64_t
#define DTYPE PARLAB_I64
#define IF_DEFINED(keeps_integers) IF_##keeps_integers
#include "kernels/elementwise/blocks_template.h"

bool PL_FOR_THIS_ISA(pl_apply_to_range)(const pl_elementwise *job, pl_range range, bool streams) {
    if (job->out.array.dtype == PARLAB_F64)
        return apply_double(job, range, streams);
    if (job->out.array.dtype == PARLAB_F32)
        return apply_float(job, range, streams);
    return apply_int64_t(job, range, streams);
}
