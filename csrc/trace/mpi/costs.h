/* What messages cost, in nanoseconds. The laws are those of pl.network, and are kept out of every
 * other program's way in a library of their own: see csrc/profile/message_costs.c. */
#ifndef PL_TRACE_MPI_COSTS_H
#define PL_TRACE_MPI_COSTS_H

#include <stdbool.h>
#include <stdint.h>

#define PL_NETWORK_VARIABLE "PARLAB_TRACE_NETWORK"
#define PL_COSTS_LIBRARY "message_costs.so"
#define PL_COSTS_SYMBOL "pl_message_costs"

typedef struct {
    /* False if the description is not one that lua/parlab/trace/network.lua wrote. */
    bool (*choose_network)(const char *description, int ranks);
    int64_t (*message)(int from, int to, double bytes);
    int64_t (*link_time)(double bytes); /* for which a message fills a rank's link */
    int64_t (*collective)(const char *name, int ranks, double bytes);
} pl_costs;

#endif
