#include "opencl/choice.h"

#include <stdio.h>
#include <string.h>

const char *const pl_cl_type_names[] = {"gpu", "accelerator", "cpu", NULL};

static bool suits(const pl_cl_limits *device, int64_t number, pl_cl_wish wish) {
    if (wish.text == NULL)
        return wish.number == 0 || wish.number == number;
    for (pl_cl_type type = PL_CL_GPU; type <= PL_CL_CPU; type++)
        if (strcasecmp(wish.text, pl_cl_type_names[type]) == 0)
            return device->type == type;
    return strcasestr(device->name, wish.text) || strcasestr(device->vendor, wish.text) ||
           strcasestr(device->platform, wish.text);
}

/* A GPU with memory of its own comes before an integrated one, whose units are smaller. */
static bool is_better(const pl_cl_limits *a, const pl_cl_limits *b) {
    if (a->is_usable != b->is_usable)
        return a->is_usable;
    if (a->type != b->type)
        return a->type < b->type;
    if (a->shares_memory != b->shares_memory)
        return b->shares_memory;
    return (double)a->units * a->megahertz > (double)b->units * b->megahertz;
}

static pl_status fail_to_match(const pl_cl_device *first, pl_cl_wish wish, pl_error *error) {
    char devices[sizeof error->message] = "";
    int number = 1;
    for (const pl_cl_device *device = first; device != NULL; device = device->next) {
        const char *separator = device->next != NULL ? ", " : " and ";
        size_t length = strlen(devices);
        (void)snprintf(devices + length, sizeof devices - length, "%s%d (%s, %s)",
                       device == first ? "" : separator, number++,
                       pl_cl_type_names[device->limits.type], device->limits.name);
    }
    if (wish.text == NULL)
        return pl_fail(error, PL_SYSTEM, "no OpenCL device matches %lld, only %s",
                       (long long)wish.number, devices);
    return pl_fail(error, PL_SYSTEM, "no OpenCL device matches \"%.80s\", only %s%s", wish.text,
                   devices,
                   strcmp(wish.text, "gpu") == 0 ? ": install your GPU's OpenCL driver" : "");
}

pl_status pl_cl_choose_device(pl_cl_device *first, pl_cl_wish wish, pl_cl_device **chosen,
                              pl_error *error) {
    *chosen = NULL;
    int64_t number = 1;
    for (pl_cl_device *device = first; device != NULL; device = device->next, number++)
        if (suits(&device->limits, number, wish) &&
            (*chosen == NULL || is_better(&device->limits, &(*chosen)->limits)))
            *chosen = device;
    return *chosen != NULL ? PL_OK : fail_to_match(first, wish, error);
}
