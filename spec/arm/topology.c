/* In place of base/topology.c, since Debian has no hwloc for cross compilers. The caches are small,
 * so that small inputs take the paths of large ones. */
#include "base/topology.h"

const pl_topology *pl_machine_topology(void) {
    static const pl_topology small = {.threads = 2,
                                      .packages = 1,
                                      .nodes = 1,
                                      .cache_bytes = {32 << 10, 256 << 10},
                                      .cache_cores = {1, 1},
                                      .least_l2_share = 256 << 10};
    return &small;
}

int pl_usable_processors(void) {
    return pl_machine_topology()->threads;
}

bool pl_bind_thread(const pl_places *places, int first, int count, cpu_set_t *before) {
    (void)places, (void)first, (void)count, (void)before;
    return false;
}

void pl_unbind_thread(const cpu_set_t *before) {
    (void)before;
}
