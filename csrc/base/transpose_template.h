/* Transposes a square of as many vectors as they have lanes, for elements of type T. That exchanges
 * each bit of a lane's number with the same bit of a vector's. */
#include "base/simd.h"

#define LOWER(lane, bit) ((lane) + ((lane) & (bit)) / (bit) * (PL_LANES(T) - (bit)))
#define UPPER(lane, bit) (LOWER(lane, bit) + (bit) % PL_LANES(T))
#define EXCHANGE(v, bit)                                                                           \
    PL_UNROLLED for (int i = 0; i < PL_LANES(T) - (bit); i++) {                                    \
        if ((i & (bit)) != 0)                                                                      \
            continue;                                                                              \
        PL_TYPED(vector) a = (v)[i], b = (v)[i + (bit)];                                           \
        (v)[i] = PL_SHUFFLE(T, a, b, PL_PICK(T, LOWER, bit));                                      \
        (v)[i + (bit)] = PL_SHUFFLE(T, a, b, PL_PICK(T, UPPER, bit));                              \
    }

PL_ALWAYS_INLINE void PL_TYPED(pl_transpose)(PL_TYPED(vector) square[PL_LANES(T)]) {
    EXCHANGE(square, 1)
    EXCHANGE(square, 2)
    EXCHANGE(square, 4)
    EXCHANGE(square, 8)
}

#undef EXCHANGE
#undef UPPER
#undef LOWER
