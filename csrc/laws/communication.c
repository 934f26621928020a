#include "laws/communication.h"

#include <math.h>

#include "base/regression.h"

const char *const pl_switching_names[] = {"store_and_forward", "cut_through", "wormhole", NULL};
const char *const pl_collective_names[] = {"barrier", "broadcast", "reduce",    "allreduce", "scan",
                                           "scatter", "gather",    "allgather", "alltoall",  NULL};

double pl_message_time(const pl_link *link, double bytes, double hops, double sharing) {
    if (hops == 0)
        return 0;
    double held = link->switching == PL_STORE_AND_FORWARD
                      ? bytes
                      : fmin(bytes, link->switching == PL_CUT_THROUGH ? link->header : link->flit);
    return link->latency + hops * link->hop_latency +
           ((hops - 1) * held + sharing * bytes) / link->bandwidth;
}

double pl_fit_link(const double *bytes, const double *seconds, size_t count, pl_link *link) {
    pl_regression regression = {.unknowns = 2};
    for (size_t i = 0; i < count; i++)
        pl_add_equation(&regression, (double[]){1 / seconds[i], bytes[i] / seconds[i]}, 1, 1);
    double found[2] = {0, 0}, worst = 0;
    pl_solve_non_negative(&regression, found);
    link->latency = found[0];
    link->bandwidth = found[1] > 0 ? 1 / found[1] : INFINITY;
    for (size_t i = 0; i < count; i++)
        worst = fmax(worst, fabs((found[0] + bytes[i] * found[1]) / seconds[i] - 1));
    return worst;
}

static bool is_grid(const pl_network *network) {
    return network->shape <= PL_TORUS;
}

/* Between two processors whose numbers first differ in the bit `distance`, where that is no grid.
 */
static double hops_across(const pl_network *network, double distance) {
    if (network->shape != PL_FAT_TREE)
        return network->shape == PL_BUTTERFLY ? network->axes + 1 : 1;
    int levels = 1;
    while (levels < network->axes && pow((double)network->side[0], levels) <= distance)
        levels++;
    return 2 * levels;
}

/* When all send to a partner or to a neighbour. In a butterfly, the two processors at a switch then
 * leave it by the same link. */
static double orderly_sharing(const pl_network *network) {
    return network->shape == PL_BUTTERFLY && network->axes > 1 ? 2 : 1;
}

/* One of the log2 p rounds of recursive doubling, which goes along one axis after another. */
typedef struct {
    double hops;
    double sharing; /* if all processors send */
    double reached; /* the processors whose values the round brings */
    double known;   /* those whose values are there after it */
} doubling;

typedef struct {
    int count;
    doubling rounds[2 * PL_MOST_AXES];
    double processors;
} schedule;

static schedule plan_rounds(const pl_network *network) {
    schedule plan = {.processors = 1};
    for (int axis = 0; axis < (is_grid(network) ? network->axes : 1); axis++) {
        int64_t side = is_grid(network) ? network->side[axis] : network->p;
        for (int64_t step = 1; step < side; step *= 2) {
            double distance = (double)step, reached = fmin(distance, (double)(side - step));
            plan.rounds[plan.count++] =
                (doubling){is_grid(network) ? distance : hops_across(network, distance),
                           is_grid(network) ? reached : orderly_sharing(network),
                           plan.processors * reached, plan.processors * (distance + reached)};
        }
        plan.processors *= (double)side;
    }
    return plan;
}

/* What each round moves: the value, the values of all it reaches, or the half that is left. */
typedef enum { WHOLE, GROWING, HALVED } volume;

static double doubling_time(const schedule *plan, const pl_link *link, double bytes, volume moved,
                            bool all_send) {
    double seconds = 0;
    for (const doubling *step = plan->rounds; step < plan->rounds + plan->count; step++) {
        double size = moved == WHOLE     ? bytes
                      : moved == GROWING ? bytes * step->reached
                                         : bytes / step->known;
        seconds += pl_message_time(link, size, step->hops, all_send ? step->sharing : 1);
    }
    return seconds;
}

/* The most links between processors that follow each other on a ring that is laid through all. */
static double neighbour_hops(const pl_network *network) {
    if (is_grid(network))
        return 1;
    return hops_across(network, (double)(network->p - 1));
}

static double allgather_time(const pl_network *network, const schedule *plan, const pl_link *link,
                             double bytes) {
    double by_ring = (plan->processors - 1) * pl_message_time(link, bytes, neighbour_hops(network),
                                                              orderly_sharing(network));
    return fmin(by_ring, doubling_time(plan, link, bytes, GROWING, true));
}

/* Of random traffic a quarter crosses the bisection in each direction. The networks with switches
 * have room for that. */
static double random_sharing(const pl_network_metrics *metrics) {
    return metrics->processors < 2 ? 1
                                   : fmax(1, metrics->processors / 4 / metrics->bisection_width);
}

double pl_collective_time(const pl_network *network, const pl_link *link, pl_collective collective,
                          double bytes) {
    schedule plan = plan_rounds(network);
    pl_network_metrics metrics = pl_measure_network(network);
    double piece = bytes / plan.processors;
    switch (collective) {
    case PL_BARRIER:
        return doubling_time(&plan, link, 0, WHOLE, true);
    case PL_BROADCAST:
    case PL_REDUCE: /* a binomial tree, or a scatter and an all-gather */
        return fmin(doubling_time(&plan, link, bytes, WHOLE, false),
                    doubling_time(&plan, link, piece, GROWING, false) +
                        allgather_time(network, &plan, link, piece));
    case PL_ALLREDUCE: /* recursive doubling, or a reduce-scatter and an all-gather */
        return fmin(doubling_time(&plan, link, bytes, WHOLE, true),
                    2 * fmin(doubling_time(&plan, link, bytes, HALVED, true),
                             allgather_time(network, &plan, link, piece)));
    case PL_SCAN:
        return doubling_time(&plan, link, bytes, WHOLE, true);
    case PL_SCATTER:
    case PL_GATHER:
        return doubling_time(&plan, link, bytes, GROWING, false);
    case PL_ALLGATHER:
        return allgather_time(network, &plan, link, bytes);
    default: /* p - 1 rounds of pairs */
        return (plan.processors - 1) *
               pl_message_time(link, bytes, metrics.mean_distance, random_sharing(&metrics));
    }
}

pl_bsp pl_bsp_parameters(const pl_network *network, const pl_link *link) {
    pl_network_metrics metrics = pl_measure_network(network);
    return (pl_bsp){network->p > 1 ? random_sharing(&metrics) / link->bandwidth : 0,
                    pl_collective_time(network, link, PL_BARRIER, 0)};
}

/* A row of tiles winds through whole axes of a grid, the longest that fit first. What is left of it
 * takes so many places on an axis that the rows share. Tiles above and below each other are then as
 * many links apart, and as many messages meet on each. */
static double detour_between_rows(pl_network rest, double across) {
    for (;;) {
        int64_t *longest = NULL;
        for (int64_t *side = rest.side; side < rest.side + rest.axes; side++)
            if (*side > (longest != NULL ? *longest : 1) && (double)*side <= across)
                longest = side;
        if (longest == NULL)
            return across;
        across = ceil(across / (double)*longest);
        *longest = 1;
    }
}

double pl_halo_time(const pl_network *network, const pl_link *link, double n, double bytes,
                    bool on_strips) {
    pl_network tiles = pl_network_for(PL_MESH, network->p, on_strips ? 1 : 2);
    double down = (double)tiles.side[0], across = on_strips ? 1 : (double)tiles.side[1];
    double hops = neighbour_hops(network), sharing = orderly_sharing(network);
    double detour = is_grid(network) ? detour_between_rows(*network, across) : 1;
    return fmin(2, down - 1) *
               pl_message_time(link, n / across * bytes, detour * hops, detour * sharing) +
           fmin(2, across - 1) * pl_message_time(link, n / down * bytes, hops, sharing);
}
