/* Which device a user means. */
#ifndef PL_OPENCL_CHOICE_H
#define PL_OPENCL_CHOICE_H

#include "opencl/device.h"

/* By pl_cl_type, and NULL-terminated. */
extern const char *const pl_cl_type_names[];

/* With neither field, any device suits. */
typedef struct {
    int64_t number;   /* in the list, from 1 */
    const char *text; /* a type, or a part of the device's, its vendor's or its platform's name */
} pl_cl_wish;

/* The best device in the list that suits. The failure names those that there are. */
pl_status pl_cl_choose_device(pl_cl_device *first, pl_cl_wish wish, pl_cl_device **chosen,
                              pl_error *error);

#endif
