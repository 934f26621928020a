/* Whether times really changed between two sets of runs, at each of several points. The tests are
 * one-sided, on the logarithms of the times, and share one level (Bonferroni).
 *
 * A point with enough runs gets the exact Mann-Whitney test, which holds for any noise. Where no
 * order of the runs is rare enough (three against three: 1 in 20), the two sets must not overlap,
 * and Student's t must agree, by the point's own noise and by that of the other points.
 * O(r log r) for r runs. */
#ifndef PL_STATS_COMPARE_H
#define PL_STATS_COMPARE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double *times; /* positive; overwritten */
    size_t count;  /* at least 1 */
} pl_runs;

typedef enum { PL_SAME, PL_SLOWER, PL_FASTER, PL_UNDECIDED } pl_verdict;

typedef struct {
    pl_runs before, after; /* given; the rest is found */
    double change;         /* of the median: after / before - 1 */
    double margin;         /* half the width of the range of changes that the runs allow */
    pl_verdict verdict;
    bool suspect; /* undecided, but too large a slowdown to let pass */
} pl_change;

/* A change below `threshold` is the same however sure it is; a larger one that noise could explain
 * is undecided. The level is shared by `tests` comparisons, if that is more than `count`. `scratch`
 * has room for `count` numbers. */
void pl_compare(pl_change *points, size_t count, double threshold, double tests, double *scratch);

#endif
