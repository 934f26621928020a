#include "base/memory.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/cgroup.h"
#include "base/common.h"
#include "base/procfs.h"

enum {
    HUGE_PAGE = 2 << 20,
    /* Asking the kernel takes about 0.1 ms, which is nothing beside touching this much. */
    WORTH_ASKING = 16 << 20,
};

/* What a limit such as `ulimit -v` leaves. `key` names its use in the process's status. */
static double left_under_limit(int resource, const char *key) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    double used = fmax(0, 1024 * pl_procfs_number("/proc/self/status", key));
    return fmax(0, (double)limit.rlim_cur - used);
}

static double available_bytes(void) {
    double kibibytes = pl_procfs_number("/proc/meminfo", "MemAvailable:") +
                       pl_procfs_number("/proc/meminfo", "SwapFree:");
    double allowed =
        fmin(left_under_limit(RLIMIT_AS, "VmSize:"), left_under_limit(RLIMIT_DATA, "VmData:"));
    return fmin(fmin(1024 * kibibytes, pl_cgroup_free_memory()),
                fmin(allowed, (double)(PTRDIFF_MAX / 2)));
}

typedef struct {
    double count;
    const char *unit;
} readable_size;

static readable_size readable(double bytes) {
    static const char *const units[] = {"GB", "TB", "PB", "EB"};
    double count = bytes / 1e9;
    size_t step = 0;
    for (; count >= 1000 && step + 1 < PL_COUNT(units); step++)
        count /= 1000;
    return (readable_size){count, units[step]};
}

pl_status pl_memory_admit(double bytes, const char *what, pl_error *error) {
    if (bytes < WORTH_ASKING)
        return PL_OK;
    double available = available_bytes();
    if (bytes <= available)
        return PL_OK;
    readable_size needed = readable(bytes), left = readable(available);
    return pl_fail(error, PL_NO_MEMORY,
                   "not enough memory for %s: it needs %.4g %s, and %.4g %s are available", what,
                   needed.count, needed.unit, left.count, left.unit);
}

void pl_memory_prefer_huge_pages(void *block, size_t bytes) {
    size_t skipped = -(uintptr_t)block % HUGE_PAGE;
    if (bytes >= skipped + HUGE_PAGE)
        madvise((char *)block + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

pl_status pl_workspace_reserve(pl_workspace *workspace, double bytes, pl_error *error) {
    if (workspace->data != NULL && bytes <= (double)workspace->bytes)
        return PL_OK;
    pl_workspace_release(workspace);
    pl_status status = pl_memory_admit(bytes, "scratch space", error);
    if (status != PL_OK)
        return status;

    int64_t alignment = 4 * bytes >= HUGE_PAGE ? HUGE_PAGE : PL_CACHE_LINE;
    size_t size = (size_t)pl_round_up(pl_max((int64_t)bytes, 1), alignment);
    workspace->data = aligned_alloc((size_t)alignment, size);
    if (workspace->data == NULL)
        return pl_fail(error, PL_NO_MEMORY, "not enough memory for %.4g GB of scratch space",
                       bytes / 1e9);
    workspace->bytes = size;
    pl_memory_prefer_huge_pages(workspace->data, size);
    return PL_OK;
}

void pl_workspace_release(pl_workspace *workspace) {
    free(workspace->data);
    *workspace = (pl_workspace){0};
}
