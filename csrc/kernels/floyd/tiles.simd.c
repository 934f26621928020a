#include <math.h>
#include <string.h>

#include "base/vector.h"
#include "kernels/floyd/floyd.h"

enum { BLOCK_ROWS = 4, BLOCK_DEPTH = 4, BLOCK_VECTORS = PL_VECTOR_BYTES == 64 ? 4 : 2 };

#ifdef __AVX2__
#define HIDE(vector) __asm__("" : "+v"(vector))
#else
#define HIDE(vector) (void)(vector)
#endif

/* NEON has a minimum in one instruction, but only the one that keeps a NaN. */
#ifdef __aarch64__
#define MINIMUM_double "fmin %0.2d, %0.2d, %1.2d"
#define MINIMUM_float "fmin %0.4s, %0.4s, %1.4s"
#define LOWER(least, x) __asm__ volatile(PL_TYPED(MINIMUM) : "+w"(least) : "w"(x))
#else
#define LOWER(least, x) ((least) = PL_TYPED(pl_least)(least, x))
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

void PL_FOR_THIS_ISA(pl_relax_tile)(parlab_dtype dtype, pl_relaxation now, pl_relaxation next) {
    if (dtype == PARLAB_F64)
        relax_tile_double(now, next);
    else
        relax_tile_float(now, next);
}

bool PL_FOR_THIS_ISA(pl_load_tile)(void *tile, const parlab_array *d, int64_t top, int64_t left) {
    return d->dtype == PARLAB_F64 ? load_tile_double(tile, d, top, left)
                                  : load_tile_float(tile, d, top, left);
}

void PL_FOR_THIS_ISA(pl_store_tile)(const void *tile, parlab_array *d, int64_t top, int64_t left) {
    if (d->dtype == PARLAB_F64)
        store_tile_double(tile, d, top, left);
    else
        store_tile_float(tile, d, top, left);
}
