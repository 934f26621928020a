/* Operations that all the ranks of a group call together. */
#ifndef PL_MPI_COLLECTIVE_H
#define PL_MPI_COLLECTIVE_H

#include "base/array.h"
#include "mpi/group.h"

/* A barrier that counts as waiting, for the middle of a collective. */
void pl_wait_for_all(const pl_group *group);

void pl_broadcast(const pl_group *group, int root, void *data, size_t bytes);

/* Integers wrap around, -0 is less than +0, and a NaN anywhere gives the one positive NaN. The last
 * two are bitwise. */
typedef enum { PL_ADD, PL_MULTIPLY, PL_LEAST, PL_GREATEST, PL_AND, PL_OR } pl_operator;

/* NULL-terminated. */
extern const char *const pl_operator_names[];

/* Who gets which result: the root or everyone that of all, or each that of the ranks up to itself,
 * or before itself. The first rank gets nothing from the last of these. */
typedef enum { PL_TO_ROOT, PL_TO_ALL, PL_PREFIX, PL_EXCLUSIVE_PREFIX } pl_reach;

typedef struct {
    pl_operator operation;
    pl_reach reach;
    int root;
} pl_combining;

/* Combines the ranks' arrays element by element. `result` may be the array's own data, and is NULL
 * on the ranks other than the root of PL_TO_ROOT. */
void pl_combine(const pl_group *group, pl_combining how, const parlab_array *own, void *result);

/* The same for one i64 or f64. A rank that gets nothing gets 0. */
pl_scalar pl_combine_scalar(const pl_group *group, pl_combining how, bool is_float, pl_scalar own);

#endif
