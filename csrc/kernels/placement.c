#include "kernels/placement.h"

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kernels/compiled/interface.h"

enum { PAGES_AT_ONCE = 512 };

static void draw_pages(void *context, int worker, pl_range pages) {
    (void)worker;
    const parlab_array *array = context;
    unsigned node;
    if (getcpu(NULL, &node) != 0)
        return;
    void *addresses[PAGES_AT_ONCE];
    int nodes[PAGES_AT_ONCE], outcomes[PAGES_AT_ONCE];
    int64_t count = pages.end - pages.first, page = getpagesize();
    for (int64_t i = 0; i < count; i++) {
        addresses[i] = (char *)array->data + (pages.first + i) * page;
        nodes[i] = (int)node;
    }
    syscall(SYS_move_pages, 0, count, addresses, nodes, outcomes, MPOL_MF_MOVE);
}

static pl_status place(const pl_team *team, const parlab_array *array, pl_error *error) {
    if (array == NULL || array->data == NULL)
        return PL_OK;
    int64_t pages = (int64_t)pl_array_bytes(array) / getpagesize();
    return pl_team_for(team, pages, PAGES_AT_ONCE, draw_pages, (void *)array, error);
}

pl_status pl_place_arrays(const pl_job *job, pl_error *error) {
    if (pl_machine_topology()->nodes < 2)
        return PL_OK;
    pl_team team = *job->team;
    team.scheme = PL_BLOCK;
    team.profile = NULL;
    pl_status status = job->binding == NULL ? place(&team, job->out, error) : PL_OK;
    for (int i = 0; i < PL_MOST_INPUTS && status == PL_OK; i++)
        status = place(&team, job->in[i], error);
    int parameters = job->binding == NULL ? 0 : job->kernel->compiled->parameter_count;
    for (int i = 0; i < parameters && status == PL_OK; i++)
        if (pl_is_contiguous(&job->binding->views[i]))
            status = place(&team, &job->binding->views[i].array, error);
    return status;
}
