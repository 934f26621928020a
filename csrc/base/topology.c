#include "base/topology.h"

#include <hwloc.h>
#include <math.h>
#include <pthread.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "base/common.h"

static pl_topology topology;

/* For each CPU number, its core's. Without hwloc's word, every CPU is a core. */
static unsigned core_of[CPU_SETSIZE];

static hwloc_topology_t tree; /* lives as long as the process: it owns `topology.cpu` */

/* For each CPU number, how many kinds of core are faster than its own. */
static int rank_of[CPU_SETSIZE];
static int slowest_rank;

/* hwloc sorts the kinds by rising speed, if it can tell. */
static int rank(hwloc_obj_t pu) {
    int kind = hwloc_cpukinds_get_by_cpuset(tree, pu->cpuset, 0);
    return kind < 0 ? 0 : hwloc_cpukinds_get_nr(tree, 0) - 1 - kind;
}

static int cores_under(hwloc_obj_t object) {
    return hwloc_get_nbobjs_inside_cpuset_by_type(tree, object->cpuset, HWLOC_OBJ_CORE);
}

static int64_t least_l2_share(void) {
    int64_t least = 0;
    hwloc_obj_t cache = hwloc_get_obj_by_type(tree, HWLOC_OBJ_L2CACHE, 0);
    for (; cache != NULL; cache = cache->next_cousin) {
        int64_t share = (int64_t)cache->attr->cache.size / pl_max(1, cores_under(cache));
        least = least == 0 ? share : pl_min(least, share);
    }
    return least;
}

static void describe(void) {
    hwloc_obj_t first = hwloc_get_obj_by_type(tree, HWLOC_OBJ_PU, 0), fastest = first;
    for (hwloc_obj_t pu = first; pu != NULL; pu = pu->next_cousin)
        fastest = rank(pu) < rank(fastest) ? pu : fastest;
    topology.nodes = hwloc_get_nbobjs_by_type(tree, HWLOC_OBJ_NUMANODE);
    topology.least_l2_share = least_l2_share();
    topology.threads = hwloc_get_nbobjs_by_type(tree, HWLOC_OBJ_PU);
    topology.packages = hwloc_get_nbobjs_by_type(tree, HWLOC_OBJ_PACKAGE);
    topology.memory = (int64_t)hwloc_get_root_obj(tree)->total_memory;
    for (hwloc_obj_t above = fastest; above != NULL; above = above->parent) {
        if (hwloc_obj_type_is_dcache(above->type) && above->attr->cache.depth <= PL_CACHE_LEVELS) {
            unsigned level = above->attr->cache.depth - 1;
            topology.cache_bytes[level] = (int64_t)above->attr->cache.size;
            topology.cache_cores[level] = cores_under(above);
        }
        if (topology.cpu == NULL)
            topology.cpu = hwloc_obj_get_info_by_name(above, "CPUModel");
    }
    /* HWLOC_XMLFILE and HWLOC_SYNTHETIC describe another machine, whose CPU numbers are not ours.
     */
    for (hwloc_obj_t pu = first; pu != NULL; pu = pu->next_cousin) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(tree, HWLOC_OBJ_CORE, pu);
        if (core == NULL || pu->os_index >= CPU_SETSIZE || !hwloc_topology_is_thissystem(tree))
            continue;
        core_of[pu->os_index] = (unsigned)hwloc_bitmap_first(core->cpuset) % CPU_SETSIZE;
        rank_of[pu->os_index] = rank(pu);
        slowest_rank = (int)pl_max(slowest_rank, rank(pu));
    }
}

static void load_topology(void) {
    for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++)
        core_of[cpu] = cpu;
    if (hwloc_topology_init(&tree) != 0)
        return;
    /* Left to itself, hwloc moves the calling thread from processor to processor as it looks. */
    unsigned long flags =
        HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING | HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED;
    if (hwloc_topology_set_flags(tree, flags) == 0 && hwloc_topology_load(tree) == 0)
        describe();
    else
        hwloc_topology_destroy(tree);
}

const pl_topology *pl_machine_topology(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_topology);
    return &topology;
}

static double quota;

static void read_quota(void) {
    quota = pl_cgroup_processors();
}

int pl_usable_processors(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_quota);
    cpu_set_t allowed;
    double count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : (double)sysconf(_SC_NPROCESSORS_ONLN);
    /* Rounded down: a worker beyond the quota would be throttled, and spoil the timings. */
    return (int)fmax(1, fmin(count, floor(quota + 0.05)));
}

/* Moves one CPU of each core from `left` to the places. */
static void take_one_per_core(cpu_set_t *left, pl_places *places) {
    cpu_set_t taken_cores;
    CPU_ZERO(&taken_cores);
    for (int wanted = 0; wanted <= slowest_rank; wanted++) {
        for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
            if (!CPU_ISSET(cpu, left) || rank_of[cpu] != wanted ||
                CPU_ISSET(core_of[cpu], &taken_cores))
                continue;
            CPU_SET(core_of[cpu], &taken_cores);
            CPU_CLR(cpu, left);
            places->cpu[places->count++] = (uint16_t)cpu;
        }
    }
}

void pl_find_places(pl_places *places) {
    pl_machine_topology();
    places->count = places->cores = 0;
    cpu_set_t left;
    if (sched_getaffinity(0, sizeof left, &left) != 0)
        return;
    take_one_per_core(&left, places);
    places->cores = places->count;
    while (CPU_COUNT(&left) > 0)
        take_one_per_core(&left, places);
}

bool pl_bind_thread(const pl_places *places, int first, int count, cpu_set_t *before) {
    if (places->count == 0 || sched_getaffinity(0, sizeof *before, before) != 0)
        return false;
    cpu_set_t wanted;
    CPU_ZERO(&wanted);
    for (int i = 0; i < count && i < places->count; i++)
        CPU_SET(places->cpu[(first + i) % places->count], &wanted);
    return sched_setaffinity(0, sizeof wanted, &wanted) == 0;
}

void pl_unbind_thread(const cpu_set_t *before) {
    sched_setaffinity(0, sizeof *before, before);
}
