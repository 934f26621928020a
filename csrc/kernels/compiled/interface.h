/* What parlab and the library that is compiled from a user's kernel know of each other. This text
 * starts the source of every such library (see lua/parlab/kernel/compiled/host.lua), and so is part
 * of its key in the cache. */
#ifndef PL_KERNELS_COMPILED_INTERFACE_H
#define PL_KERNELS_COMPILED_INTERFACE_H

#include <stdint.h>

enum { PL_MOST_PARAMETERS = 32, PL_REMEMBERED_CALLS = 64 };

/* A side of an array is a named size plus `offset`, or only the offset where `size` is -1. */
typedef struct {
    int size;
    int64_t offset;
} pl_side;

/* What a body takes for granted where it uses an array as a pointer. */
enum { PL_ANY_STEPS, PL_DENSE_ROWS, PL_DENSE };

typedef struct {
    const char *name;
    int dtype;
    int rank; /* 0 for a scalar, whose first side says which size it is, if any */
    int is_written, layout;
    pl_side sides[2];
} pl_parameter;

/* An array, with the elements between neighbours in each dimension; or a scalar. */
typedef union {
    struct {
        union {
            void *data;
            int64_t room; /* so that a device can know the layout */
        };
        int64_t steps[2];
    } array;
    double f64;
    float f32;
    int64_t i64;
    int32_t i32;
    uint8_t u8;
} pl_argument;

/* Values of i, and of j. The ends are one past the last. With one index, j is only 0. */
typedef struct {
    int64_t first[2], end[2];
} pl_indices;

/* Why a body cannot go on. Where the size is -1, `what` says it all. */
typedef struct {
    const char *part; /* "body" or "helpers" */
    int line;
    const char *what;
    int64_t index, size;
} pl_fault;

/* Which subscripts a loop checks. Only the last takes arrays whose rows are not dense. */
enum { PL_CHECK_NONE, PL_CHECK_DATA, PL_CHECK_ALL, PL_CHECK_LEVELS };

/* What it takes to know that the subscripts which PL_CHECK_DATA leaves out are in range. */
enum { PL_NOTHING, PL_ONE_CHECKED_CALL, PL_EVERY_CALL_CHECKED };

enum { PL_NO_REDUCTION, PL_REDUCE_SUM, PL_REDUCE_MIN, PL_REDUCE_MAX };

/* `result` is a double or an int64_t, which it goes on from. */
typedef void pl_compiled_loop(const pl_argument *arguments, const int64_t *sizes,
                              const pl_indices *indices, void *result);

typedef struct pl_compiled {
    const char *name;
    int parameter_count, size_count, index_count;
    const pl_parameter *parameters;
    const char *const *size_names;
    int reduction, result_dtype;
    int has_loops;   /* so an iteration may take any time */
    int calls;       /* of functions, in an iteration without loops */
    int may_race[2]; /* iterations with different i seem to depend on each other; likewise for j */

    pl_compiled_loop *loops[PL_CHECK_LEVELS];
    int (*review)(const pl_argument *arguments, const int64_t *sizes, const pl_indices *indices);
    /* The flops and the bytes of an iteration. It leaves those alone that are not known. */
    void (*count)(const pl_argument *arguments, const int64_t *sizes, double work[2]);

    const char *device_source;
    const pl_fault *sites; /* that it checks, by their numbers */

    /* parlab sets these. */
    void (*fail)(const pl_fault *fault); /* does not return */
    _Atomic uint64_t passed[PL_REMEMBERED_CALLS];
} pl_compiled;

#endif
