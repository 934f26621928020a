#include "base/vector.h"
#include "kernels/floyd/floyd.h"

enum { BLOCK_ROWS = 4, BLOCK_DEPTH = 4, BLOCK_VECTORS = PL_VECTOR_BYTES == 64 ? 4 : 2 };

/* LOWER(least, x) is least = min(least, x). From an intrinsic, gcc copies or spills half of them.
 */
#ifdef __AVX2__
#define MINIMUM_double "vminpd %1, %0, %0"
#define MINIMUM_float "vminps %1, %0, %0"
#define LOWER(least, x) __asm__ volatile(PL_TYPED(MINIMUM) : "+v"(least) : "v"(x))
#define HIDE(vector) __asm__("" : "+v"(vector))
#elif defined(__aarch64__)
#define MINIMUM_double "fmin %0.2d, %0.2d, %1.2d"
#define MINIMUM_float "fmin %0.4s, %0.4s, %1.4s"
#define LOWER(least, x) __asm__ volatile(PL_TYPED(MINIMUM) : "+w"(least) : "w"(x))
#define HIDE(vector) (void)(vector)
#else
#define LOWER(least, x) ((least) = PL_TYPED(pl_least)(least, x))
#define HIDE(vector) (void)(vector)
#endif

/* On AMD's cores, adding by multiply-adds leaves the adders to the comparisons. On Intel's it would
 * leave an adder idle. The result is the same. */
static bool adds_best_when_fused(void) {
#ifdef __AVX2__
    return __builtin_cpu_is("amd");
#else
    return false;
#endif
}

#define T double
#include "kernels/floyd/tiles_template.h"
#define T float
#include "kernels/floyd/tiles_template.h"

void PL_FOR_THIS_ISA(pl_relax_tile)(parlab_dtype dtype, void *c, const void *a, const void *b) {
    if (dtype == PARLAB_F64)
        relax_tile_double(c, a, b);
    else
        relax_tile_float(c, a, b);
}
