#include "kernels/matmul/tiles.h"

#include <stdalign.h>
#include <string.h>

#include "base/vector.h"

/* A tile fills the vector registers, but for a row of B and an element of A: 24 + 3 + 1 of the 32
 * that AVX-512 and NEON have, and 12 + 2 + 1 of the others' 16. The edges of C take smaller tiles:
 * these are all the sizes, as rows and vectors. */
#if PL_VECTOR_BYTES == 64 || defined(__aarch64__)
enum { TILE_ROWS = 8, TILE_VECTORS = 3 };
#define EACH_WIDTH(X, rows) X(rows, 1) X(rows, 2) X(rows, 3)
#define EACH_TILE(X) EACH_WIDTH(X, 2) EACH_WIDTH(X, 4) EACH_WIDTH(X, 6) EACH_WIDTH(X, 8)
#else
enum { TILE_ROWS = 6, TILE_VECTORS = 2 };
#define EACH_WIDTH(X, rows) X(rows, 1) X(rows, 2)
#define EACH_TILE(X) EACH_WIDTH(X, 2) EACH_WIDTH(X, 4) EACH_WIDTH(X, 6)
#endif

/* Whole tiles of packed panels have constant strides, and may be stored past the caches. */
typedef enum { ANY_STRIDES, PACKED, PACKED_AND_STREAMED } tile_kind;

enum { STEPS_AHEAD = 8 }; /* at which a panel of B is fetched from L2 */

/* Element k of line i of panel q is at data + q * panel + i * line + k * step. A line is a row of A
 * or a column of B. The panels may be a copy, or lie in the matrix itself. */
typedef struct {
    const void *data;
    int64_t panel, line, step;
} panels;

/* Panels of A times a block of B. Each updates a row of tiles. */
typedef struct {
    panels a, b;
    void *c;
    int64_t c_stride, a_panels, rows, depth; /* `rows` is of each panel */
    pl_factors factors;
    bool streams;

    /* Whether each step fetches what lies so far ahead in B. */
    bool fetches;
    int64_t b_ahead;

    /* A tile may pause in its sum, to fetch a line of memory for each of its rows: first of the C
     * that lies so far ahead, and then `a_pauses` times of the next A, until that is complete. */
    int64_t steps_between_pauses, c_ahead, a_pauses, all_a_pauses;
    panels next;
} strip;

/* This emits no code. Without it gcc works out every address of a tile in advance, and runs out of
 * registers. */
#define KEEP_IN_REGISTER(pointer) __asm__("" : "+r"(pointer))

/* sum += factor * vector, here and now: gcc would reorder the steps until it spills. For NEON it
 * would also spread the factor over a register first, which takes a unit from the arithmetic. */
#if defined(__aarch64__)
#define FMLA_double "fmla %0.2d, %1.2d, %2.d[0]"
#define FMLA_float "fmla %0.4s, %1.4s, %2.s[0]"
#define ADD_MULTIPLE(sum, factor, vector)                                                          \
    __asm__ volatile(PL_TYPED(FMLA) : "+w"(sum) : "w"(vector), "w"(factor))
#elif defined(__x86_64__)
#define ADD_MULTIPLE(sum, factor, vector) __asm__ volatile("" ::"v"((sum) += (factor) * (vector)))
#else
#define ADD_MULTIPLE(sum, factor, vector) ((sum) += (factor) * (vector))
#endif

/* A sanitizer keeps the tiles in memory anyway, and takes minutes over a copy for each size. Clang
 * would unroll the loops before it knows the size. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#undef PL_UNROLLED
#undef PL_ALWAYS_INLINE
#define PL_UNROLLED _Pragma("GCC unroll 1")
#define PL_ALWAYS_INLINE static __attribute__((noinline, noclone))
#elif defined(__clang__)
#undef PL_UNROLLED
#define PL_UNROLLED _Pragma("clang loop unroll(full)")
#endif

#define VECTOR PL_TYPED(vector)
#define LANES PL_LANES(T)
#define TILE_COLS (TILE_VECTORS * LANES)
/* Up to half a vector's worth, as far as the registers reach. */
#define NARROW_COLS(T) (PL_LANES(T) < 8 ? PL_LANES(T) / 2 : TILE_VECTORS + 1)
#define LINE ((int64_t)(PL_CACHE_LINE / sizeof(T)))
#define COPIED_ROW ((int64_t)(PL_COPIED_ROW_BYTES / sizeof(T)))

#define T double
#include "kernels/matmul/narrow_template.h"
#include "kernels/matmul/packing_template.h"
#include "kernels/matmul/tiles_template.h"

#include "kernels/matmul/sweep_template.h"
#undef T

#define T float
#include "kernels/matmul/narrow_template.h"
#include "kernels/matmul/packing_template.h"
#include "kernels/matmul/tiles_template.h"

#include "kernels/matmul/sweep_template.h"
#undef T

const pl_matmul_routines *PL_FOR_THIS_ISA(pl_find_matmul_routines)(parlab_dtype dtype) {
    return dtype == PARLAB_F64 ? &routines_double : &routines_float;
}
