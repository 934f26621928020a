#include "base/search.h"

#include <math.h>

double pl_bisect(pl_condition condition, const void *context, double holds, double fails,
                 bool whole) {
    for (;;) {
        double middle = holds + (fails - holds) / 2;
        if (whole)
            middle = floor(middle);
        if (middle == holds || middle == fails)
            return holds;
        *(condition(context, middle) ? &holds : &fails) = middle;
    }
}

/* Ternary search, for a stretch short enough to have one valley. */
static double valley(pl_objective objective, const void *context, double low, double high) {
    while (low < high) {
        double third = floor((high - low) / 3);
        if (objective(context, low + third) <= objective(context, high - third))
            high -= third + 1;
        else
            low += third + 1;
    }
    return low;
}

double pl_least_whole(pl_objective objective, const void *context, double first, double last,
                      double dense) {
    double best = first, least = objective(context, first), x = first;
    while (x < last) {
        x = fmin(last, x + ceil(x / dense));
        double value = objective(context, x);
        if (value < least) {
            best = x;
            least = value;
        }
    }
    double step = ceil(best / dense);
    double refined = valley(objective, context, fmax(first, best - step), fmin(last, best + step));
    double value = objective(context, refined);
    return value < least || (value == least && refined < best) ? refined : best;
}
