/* The parameters of a user's kernel, as its compiler saw them. */
#ifndef PL_OPENCL_SIGNATURE_H
#define PL_OPENCL_SIGNATURE_H

#include <stdbool.h>
#include <stdint.h>

#include "opencl/api.h"
#include "parlab.h"

typedef enum { PL_CL_BY_VALUE, PL_CL_GLOBAL, PL_CL_LOCAL, PL_CL_UNSUPPORTED } pl_cl_passing;

typedef struct {
    const char *name;
    size_t size;
    int64_t least, most; /* of an integer */
    parlab_dtype dtype;  /* of the arrays that a pointer to it takes; u8 stands for raw bytes */
    bool is_float;
} pl_cl_scalar;

typedef struct {
    char name[64], type[256];
    pl_cl_passing passing;
    const pl_cl_scalar *scalar; /* NULL for a struct, a typedef or a row of an array */
    size_t lanes;               /* 1 unless it is a vector */
    size_t size;                /* of a value or an element; 0 while it is not known */
    unsigned dtypes;            /* a bit for each that a pointer takes; 0 for any */
    bool is_written;            /* a global pointer without const */
} pl_cl_parameter;

/* The program must have been built with -cl-kernel-arg-info. */
pl_status pl_cl_read_parameter(cl_kernel kernel, cl_uint index, pl_cl_parameter *parameter,
                               pl_error *error);

#endif
