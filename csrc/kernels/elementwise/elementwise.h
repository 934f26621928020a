/* Arithmetic and functions on each element of arrays: O(n), and mostly bound by memory. */
#ifndef PL_KERNELS_ELEMENTWISE_H
#define PL_KERNELS_ELEMENTWISE_H

#include "base/isa.h"
#include "kernels/kernel.h"

/* X(name, operands, 1 if integers give integers, rough nanoseconds beyond the memory's) */
#define PL_FOR_EACH_OPERATION(X)                                                                   \
    X(add, 2, 1, 0)                                                                                \
    X(subtract, 2, 1, 0)                                                                           \
    X(multiply, 2, 1, 0)                                                                           \
    X(divide, 2, 0, 0)                                                                             \
    X(floor_divide, 2, 1, 1)                                                                       \
    X(modulo, 2, 1, 5)                                                                             \
    X(power, 2, 0, 5)                                                                              \
    X(minimum, 2, 1, 0)                                                                            \
    X(maximum, 2, 1, 0)                                                                            \
    X(negate, 1, 1, 0)                                                                             \
    X(abs, 1, 1, 0)                                                                                \
    X(floor, 1, 1, 0)                                                                              \
    X(ceil, 1, 1, 0)                                                                               \
    X(sqrt, 1, 0, 0)                                                                               \
    X(exp, 1, 0, 1)                                                                                \
    X(log, 1, 0, 1)                                                                                \
    X(sin, 1, 0, 1)                                                                                \
    X(cos, 1, 0, 1)                                                                                \
    X(tan, 1, 0, 5)                                                                                \
    X(tanh, 1, 0, 5)

#define PL_NUMBER_OPERATION(name, ...) PL_EACH_##name,
typedef enum { PL_FOR_EACH_OPERATION(PL_NUMBER_OPERATION) PL_OPERATION_COUNT } pl_operation;

typedef struct {
    const char *name;
    int operands;
    bool keeps_integers;
    double nanoseconds;
} pl_operation_traits;

extern const pl_operation_traits pl_operations[PL_OPERATION_COUNT];

/* The views have one shape. An input may have any type, and strides of 0 to repeat a number. `out`
 * is of f64, f32 or i64, in which the operation is done; it is an input, or overlaps neither. */
typedef struct {
    pl_operation operation;
    pl_view in[2], out;
} pl_elementwise;

pl_plan pl_plan_elementwise(const pl_elementwise *job);

/* PL_INVALID for an integer division by zero. */
pl_status pl_run_elementwise(const pl_elementwise *job, const pl_team *team, pl_error *error);

/* Does the elements in a range, counting row by row. False for an integer division by zero. */
typedef bool pl_elementwise_worker(const pl_elementwise *job, pl_range range, bool streams);
PL_DECLARE_FOR_EACH_ISA(pl_elementwise_worker, pl_apply_to_range);

#endif
