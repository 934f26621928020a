/* Prints which of ever better devices is chosen: with the best one last, and with it first. */
#include "opencl/choice.h"

#include <stdio.h>

#define DEVICE(kind, count, shares, usable)                                                        \
    {                                                                                              \
        .type = (kind), .units = (count), .megahertz = 1000, .shares_memory = (shares),            \
        .is_usable = (usable)                                                                      \
    }

static const pl_cl_limits rising[] = {
    DEVICE(PL_CL_GPU, 200, false, false), DEVICE(PL_CL_CPU, 64, true, true),
    DEVICE(PL_CL_GPU, 96, true, true),    DEVICE(PL_CL_GPU, 20, false, true),
    DEVICE(PL_CL_GPU, 80, false, true),
};

enum { COUNT = sizeof rising / sizeof *rising };

static int choose(int best, bool is_first) {
    static pl_cl_device list[COUNT];
    for (int i = 0; i <= best; i++) {
        list[i].limits = rising[is_first ? best - i : i];
        list[i].next = i < best ? &list[i + 1] : NULL;
    }
    pl_cl_device *chosen;
    pl_error error;
    if (pl_cl_choose_device(list, (pl_cl_wish){0}, &chosen, &error) != PL_OK)
        return -1;
    return (int)(chosen - list);
}

int main(void) {
    for (int best = 1; best < COUNT; best++)
        printf("%d %d\n", choose(best, false), choose(best, true));
    return 0;
}
