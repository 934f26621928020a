/* Pi by Monte Carlo: four times the share of random points in a square that lie in its quarter
 * circle. Point i depends on i alone, and the test is in integers, so every p gives one answer. */
#ifndef PL_KERNELS_PI_H
#define PL_KERNELS_PI_H

#include "base/isa.h"
#include "base/random.h"
#include "kernels/kernel.h"

enum { PL_PI_SEED }; /* its options */

static inline int64_t pl_count_hits_plainly(uint64_t stream, pl_range points) {
    int64_t hits = 0;
    for (int64_t i = points.first; i < points.end; i++) {
        uint64_t bits = pl_random_bits(stream, (uint64_t)i);
        uint64_t x = bits >> 33, y = bits & INT32_MAX;
        hits += x * x + y * y < UINT64_C(1) << 62;
    }
    return hits;
}

/* The same loop, vectorised by the compiler. */
typedef int64_t pl_hit_counter(uint64_t stream, pl_range points);
PL_DECLARE_FOR_EACH_ISA(pl_hit_counter, pl_count_hits);

#endif
