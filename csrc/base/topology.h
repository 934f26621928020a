/* The machine's processors and caches, from hwloc, and the share of them that this thread has. */
#ifndef PL_BASE_TOPOLOGY_H
#define PL_BASE_TOPOLOGY_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

enum { PL_CACHE_LEVELS = 4 };

/* What hwloc cannot tell is NULL or 0. */
typedef struct {
    const char *cpu;
    int threads, packages, nodes;
    int64_t memory;
    int64_t cache_bytes[PL_CACHE_LEVELS]; /* a fastest core's data caches, from L1 */
    int cache_cores[PL_CACHE_LEVELS];     /* that share it */
    int64_t least_l2_share;               /* of any core */
} pl_topology;

/* The first call takes a few milliseconds. */
const pl_topology *pl_machine_topology(void);

/* By this thread's affinity and the control group's quota; at least 1. */
int pl_usable_processors(void);

/* The hardware threads that this thread may run on, in the order in which workers take them: one
 * of each core first, and of those the faster kinds first. */
typedef struct {
    int count, cores;
    uint16_t cpu[CPU_SETSIZE];
} pl_places;

/* `count` is 0 if the system does not tell. */
void pl_find_places(pl_places *places);

/* Binds the calling thread to `count` places from `first` on, and saves what it had. */
bool pl_bind_thread(const pl_places *places, int first, int count, cpu_set_t *before);
void pl_unbind_thread(const cpu_set_t *before);

#endif
