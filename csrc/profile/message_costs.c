/* The library that a traced MPI rank loads to learn what its messages cost. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "laws/communication.h"
#include "trace/mpi/costs.h"

/* The numbers of a description. The sides of a mesh or a torus may follow. Times are femtoseconds.
 */
enum {
    SHAPE,
    PROCESSORS,
    PARAMETER,
    SWITCHING,
    LATENCY,
    HOP_LATENCY,
    BANDWIDTH,
    HEADER,
    FLIT,
    SIDES
};

static pl_network network;
static pl_link link;
static int parameter;

static bool choose_network(const char *description, int ranks) {
    double given[SIDES + PL_MOST_AXES];
    int count = 0;
    for (char *end; count < SIDES + PL_MOST_AXES; description = end, count++) {
        given[count] = strtod(description, &end);
        if (end == description)
            break;
    }
    if (count < SIDES)
        return false;
    pl_shape shape = (pl_shape)given[SHAPE];
    parameter = (int)given[PARAMETER];
    network = pl_network_for(shape, (int64_t)fmax(ranks, given[PROCESSORS]), parameter);
    for (int axis = 0; axis < count - SIDES && ranks <= given[PROCESSORS]; axis++)
        network.side[axis] = (int64_t)given[SIDES + axis];
    link = (pl_link){.latency = 1e-15 * given[LATENCY],
                     .bandwidth = fmax(1, given[BANDWIDTH]),
                     .hop_latency = 1e-15 * given[HOP_LATENCY],
                     .switching = (pl_switching)given[SWITCHING],
                     .header = given[HEADER],
                     .flit = given[FLIT]};
    return true;
}

/* Many such must add up without overflow. */
static int64_t to_nanoseconds(double seconds) {
    enum { DAY = 86400 };
    return llround(1e9 * fmin(seconds, DAY));
}

static int64_t message(int from, int to, double bytes) {
    double hops = 0;
    for (int64_t at = from; at != to; at = pl_next_hop(&network, at, to).node)
        hops++;
    return to_nanoseconds(pl_message_time(&link, bytes, hops, 1));
}

static int64_t link_time(double bytes) {
    return to_nanoseconds(bytes / link.bandwidth);
}

/* Some of the ranks count as a smaller network of the same kind. */
static int64_t collective(const char *name, int ranks, double bytes) {
    int kind = 0;
    while (strcmp(pl_collective_names[kind], name) != 0)
        kind++;
    pl_network part =
        ranks == network.p ? network : pl_network_for(network.shape, ranks, parameter);
    return to_nanoseconds(pl_collective_time(&part, &link, (pl_collective)kind, bytes));
}

__attribute__((visibility("default")))
const pl_costs pl_message_costs = {choose_network, message, link_time, collective};
