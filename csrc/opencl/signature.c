#include "opencl/signature.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"

static const pl_cl_scalar scalars[] = {
    {"double", 8, 0, 0, PARLAB_F64, true},
    {"float", 4, 0, 0, PARLAB_F32, true},
    {"long", 8, INT64_MIN, INT64_MAX, PARLAB_I64, false},
    {"ulong", 8, INT64_MIN, INT64_MAX, PARLAB_I64, false}, /* Lua's way to write the upper half */
    {"int", 4, INT32_MIN, INT32_MAX, PARLAB_I32, false},
    {"uint", 4, 0, UINT32_MAX, PARLAB_I32, false},
    {"short", 2, INT16_MIN, INT16_MAX, PARLAB_U8, false},
    {"ushort", 2, 0, UINT16_MAX, PARLAB_U8, false},
    {"char", 1, INT8_MIN, INT8_MAX, PARLAB_U8, false},
    {"uchar", 1, 0, UINT8_MAX, PARLAB_U8, false},
};

/* "float", "uint4" or "double*". */
static void read_type(pl_cl_parameter *parameter) {
    parameter->lanes = 1;
    for (size_t i = 0; i < PL_COUNT(scalars); i++) {
        size_t length = strlen(scalars[i].name);
        if (strncmp(parameter->type, scalars[i].name, length) != 0)
            continue;
        char *rest;
        size_t lanes = strtoul(parameter->type + length, &rest, 10);
        /* With another number, as in int1 or float6, it is the name of a typedef. */
        bool is_vector = (lanes >= 2 && lanes <= 4) || lanes == 8 || lanes == 16;
        if ((is_vector || rest == parameter->type + length) && rest[strspn(rest, " *")] == '\0') {
            parameter->scalar = &scalars[i];
            parameter->lanes = is_vector ? lanes : 1;
            parameter->size = scalars[i].size * (lanes == 3 ? 4 : parameter->lanes);
            parameter->dtypes = 1U << scalars[i].dtype;
        }
    }
}

/* A name that is too long for its place is cut. */
static cl_int read_text(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what, char *text,
                        size_t size) {
    char whole[4096] = "";
    cl_int code = clGetKernelArgInfo(kernel, index, what, sizeof whole, whole, NULL);
    memcpy(text, whole, strnlen(whole, size - 1));
    return code;
}

pl_status pl_cl_read_parameter(cl_kernel kernel, cl_uint index, pl_cl_parameter *parameter,
                               pl_error *error) {
    *parameter = (pl_cl_parameter){0};
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers,
                       NULL);
    read_text(kernel, index, CL_KERNEL_ARG_NAME, parameter->name, sizeof parameter->name);
    cl_int code =
        read_text(kernel, index, CL_KERNEL_ARG_TYPE_NAME, parameter->type, sizeof parameter->type);
    read_type(parameter);
    /* Only images are in global memory without being pointers. */
    bool is_opaque =
        strchr(parameter->type, '*') == NULL &&
        (space != CL_KERNEL_ARG_ADDRESS_PRIVATE || strcmp(parameter->type, "sampler_t") == 0);
    parameter->passing = is_opaque                                ? PL_CL_UNSUPPORTED
                         : space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? PL_CL_BY_VALUE
                         : space == CL_KERNEL_ARG_ADDRESS_LOCAL   ? PL_CL_LOCAL
                                                                  : PL_CL_GLOBAL;
    parameter->is_written =
        space == CL_KERNEL_ARG_ADDRESS_GLOBAL && !(qualifiers & CL_KERNEL_ARG_TYPE_CONST);
    return pl_cl_check(code, "read the kernel's parameters", error);
}
