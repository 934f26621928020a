#include <string.h>

#include "base/vector.h"
#include "kernels/sort/sort.h"

enum { SPLITS_FOR_EACH_BIT = 2, LONGEST_UNWATCHED = 1 << 16, KEYS_FOR_EACH_SAMPLED = 128 };
enum { LEVELS = 4 }; /* a small sort takes up to 2^LEVELS vectors */

#define LANES PL_LANES(T)
#define WORDS ((int)sizeof(T) / 4) /* of a key */

#define T int64_t
#define LARGEST INT64_MAX
#define NEGATIVE_NANS ((UINT64_C(1) << 52) - 1)
#define EPI epi64
#include "kernels/sort/keys_template.h"

#define T int32_t
#define LARGEST INT32_MAX
#define NEGATIVE_NANS ((UINT64_C(1) << 23) - 1)
#define EPI epi32
#include "kernels/sort/keys_template.h"

const pl_key_routines *PL_FOR_THIS_ISA(pl_find_key_routines)(size_t key_bytes) {
    return key_bytes == sizeof(int64_t) ? &routines_int64_t : &routines_int32_t;
}
