#include "stats/significance.h"

#include <math.h>

#include "base/search.h"

enum { MOST_EXACT_PAIRS = 4096 };

static bool is_rare_normal(const void *level, double z) {
    return erfc(z * M_SQRT1_2) / 2 <= *(const double *)level;
}

double pl_normal_critical(double level) {
    return pl_bisect(is_rare_normal, &level, 40, 0, false);
}

typedef struct {
    double level;
    size_t freedom;
} student_tail;

/* P(|T| < t) is a finite series in the cosine of the angle atan(t / sqrt(freedom)). */
static bool is_rare_student(const void *context, double angle) {
    const student_tail *tail = context;
    size_t odd = tail->freedom % 2;
    double cosine = cos(angle);
    double term = odd ? cosine : 1;
    double sum = 0;
    for (size_t power = odd; power + 2 <= tail->freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    double within = odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
    return (1 - within) / 2 <= tail->level;
}

double pl_student_critical(double level, size_t freedom) {
    student_tail tail = {level, freedom};
    return sqrt((double)freedom) * tan(pl_bisect(is_rare_student, &tail, M_PI_2, 0, false));
}

/* The orders with U = u are counted by the coefficient of q^u in the Gaussian binomial, the
 * product of (1 - q^(n + i)) / (1 - q^i) for i from 1 to m. */
static double exact_mann_whitney(double level, size_t m, size_t n) {
    double orders[MOST_EXACT_PAIRS / 2 + 1] = {1};
    size_t middle = m * n / 2;
    double total = 1;
    for (size_t i = 1; i <= m; i++) {
        for (size_t u = middle; u >= n + i; u--)
            orders[u] -= orders[u - n - i];
        for (size_t u = i; u <= middle; u++)
            orders[u] += orders[u - i];
        total = total * (double)(n + i) / (double)i;
    }
    size_t u = 0;
    double tail = orders[0];
    while (u < middle && tail <= level * total)
        tail += orders[++u];
    return (double)u - 1;
}

double pl_mann_whitney_critical(double level, size_t m, size_t n) {
    double pairs = (double)m * (double)n;
    if (pairs <= MOST_EXACT_PAIRS)
        return m < n ? exact_mann_whitney(level, m, n) : exact_mann_whitney(level, n, m);
    double deviation = sqrt(pairs * (double)(m + n + 1) / 12);
    return floor(pairs / 2 - pl_normal_critical(level) * deviation - 0.5);
}
