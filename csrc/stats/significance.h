/* Critical values of one-sided tests: what a statistic passes by chance with probability `level`,
 * which is below 1/2. */
#ifndef PL_STATS_SIGNIFICANCE_H
#define PL_STATS_SIGNIFICANCE_H

#include <stddef.h>

double pl_normal_critical(double level);

/* O(freedom), which is at least 1. */
double pl_student_critical(double level, size_t freedom);

/* The largest u with P(U <= u) <= level for samples of m and n; negative if there is none. Exact
 * up to 4,096 pairs, and by the normal approximation beyond. */
double pl_mann_whitney_critical(double level, size_t m, size_t n);

#endif
