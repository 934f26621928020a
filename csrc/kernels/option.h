/* An option of a kernel or a back end, stated once. lua/call.c reads it from this description, and
 * lua/parlab/kernel makes a schema of it for studies and the command. */
#ifndef PL_KERNELS_OPTION_H
#define PL_KERNELS_OPTION_H

#include "partition/grid.h"

typedef enum {
    PL_OPTION_FLAG,
    PL_OPTION_CHOICE,    /* a position in `choices` */
    PL_OPTION_INTEGER,   /* from `least` to `most` */
    PL_OPTION_COUNT,     /* from `least`, which is 0 or 1 */
    PL_OPTION_NUMBER,    /* a finite real */
    PL_OPTION_FRACTION,  /* a real from 0 to 1 */
    PL_OPTION_PARTITION, /* a grid scheme, or a ready-made grid */
    PL_OPTION_OBJECT,    /* only for a back end, which checks it: the value's place, or 0 */
} pl_option_type;

typedef union {
    int64_t integer;
    double real;
    struct {
        bool is_given;
        pl_grid_scheme scheme;
        const pl_grid *grid; /* NULL to split by the scheme */
    } partition;
} pl_setting;

/* What a back end or a kernel is like. */
enum {
    PL_ON_THREADS = 1,
    PL_ON_OPENCL = 2,
    PL_ON_MPI = 4,
    PL_HAS_LOOP = 8,         /* its threads share a loop, by any schedule */
    PL_TAKES_OUT = 16,       /* it can leave its result in a given array */
    PL_HAS_HALO = 32,        /* a part of its grid depends on the cells around it */
    PL_FOLLOWS_STRIDES = 64, /* on threads its variants see to views with gaps themselves */
    PL_WIDENS = 128,         /* small integers give i64, but `out` may have their own type */
    PL_CHECKS = 256,         /* it can check its subscripts */
};

/* A list of these ends with one that has no name. */
typedef struct {
    const char *name;
    pl_option_type type;
    const char *help;
    int64_t least, most;
    const char *const *choices;
    pl_setting fallback;
    unsigned needs; /* it exists only where the kernel and the back end have all these traits */
} pl_option;

#endif
