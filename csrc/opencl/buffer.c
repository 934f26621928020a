#include "opencl/buffer.h"

#include <stdlib.h>

#include "base/memory.h"
#include "opencl/guest.h"
#include "opencl/pinned.h"

static pl_status admit(pl_cl_device *device, double bytes, double held, pl_error *error) {
    const pl_cl_limits *limits = &device->limits;
    if (bytes > (double)limits->max_allocation)
        return pl_fail(error, PL_SYSTEM, "%.0f bytes are more than the %llu that %s allows at once",
                       bytes, (unsigned long long)limits->max_allocation, limits->name);
    if (held + bytes > (double)limits->memory)
        return pl_fail(error, PL_SYSTEM,
                       "%s has no room for %.0f bytes: %.0f of its %llu are in use", limits->name,
                       bytes, held, (unsigned long long)limits->memory);
    cl_command_queue queue;
    return pl_cl_queue(device, 0, &queue, error);
}

static void CL_CALLBACK free_block(cl_mem memory, void *block) {
    (void)memory;
    free(block);
}

/* For a CPU device. Its driver would take small pages, and notice too late that there are none. */
static pl_status allocate_on_host(pl_cl_buffer *buffer, pl_error *error) {
    pl_workspace block = {0};
    if (pl_workspace_reserve(&block, (double)buffer->bytes, error) != PL_OK)
        return PL_SYSTEM;
    cl_int code;
    buffer->memory = clCreateBuffer(buffer->device->context, CL_MEM_USE_HOST_PTR, buffer->bytes,
                                    block.data, &code);
    if (code == CL_SUCCESS)
        code = clSetMemObjectDestructorCallback(buffer->memory, free_block, block.data);
    if (code != CL_SUCCESS) {
        if (buffer->memory != NULL)
            clReleaseMemObject(buffer->memory);
        buffer->memory = NULL;
        pl_workspace_release(&block);
    }
    return pl_cl_check(code, "allocate device memory", error);
}

pl_status pl_cl_allocate(pl_cl_device *device, double bytes, pl_cl_buffer *buffer,
                         pl_error *error) {
    *buffer = (pl_cl_buffer){.device = device};
    pl_status status = admit(device, bytes, (double)device->allocated, error);
    if (status != PL_OK)
        return status;
    buffer->bytes = bytes > 0 ? (size_t)bytes : 1; /* OpenCL has no empty buffers */
    if (device->limits.type == PL_CL_CPU) {
        status = allocate_on_host(buffer, error);
    } else {
        cl_int code;
        buffer->memory =
            clCreateBuffer(device->context, CL_MEM_READ_WRITE, buffer->bytes, NULL, &code);
        status = pl_cl_check(code, "allocate device memory", error);
    }
    if (status == PL_OK)
        device->allocated += buffer->bytes;
    return status;
}

bool pl_cl_can_share(const pl_cl_device *device, const parlab_array *array) {
    return device->limits.shares_memory && array->length > 0 &&
           (uintptr_t)array->data % PARLAB_ALIGNMENT == 0;
}

pl_status pl_cl_share(pl_cl_device *device, const parlab_array *array, pl_cl_buffer *buffer,
                      pl_error *error) {
    *buffer = (pl_cl_buffer){device, NULL, pl_array_bytes(array), true};
    pl_status status = admit(device, (double)buffer->bytes, 0, error);
    if (status != PL_OK)
        return status;
    cl_int code;
    buffer->memory =
        clCreateBuffer(device->context, CL_MEM_USE_HOST_PTR, buffer->bytes, array->data, &code);
    return pl_cl_check(code, "share the array with the device", error);
}

pl_status pl_cl_transfer(const pl_cl_buffer *buffer, const parlab_array *array, bool is_upload,
                         pl_error *error) {
    pl_status status = pl_cl_finish(buffer->device, error);
    size_t bytes = pl_array_bytes(array);
    if (status != PL_OK || bytes == 0)
        return status;
    if (pl_cl_wants_relay(buffer->device, array->data, bytes))
        return pl_cl_relay(buffer->device, buffer->memory, array->data, bytes, is_upload, error);
    cl_command_queue queue = buffer->device->queues[0];
    cl_int code = is_upload ? clEnqueueWriteBuffer(queue, buffer->memory, CL_TRUE, 0, bytes,
                                                   array->data, 0, NULL, NULL)
                            : clEnqueueReadBuffer(queue, buffer->memory, CL_TRUE, 0, bytes,
                                                  array->data, 0, NULL, NULL);
    /* A blocking write may return before the device has the data, which other queues would miss. */
    return pl_cl_check(code == CL_SUCCESS ? clFinish(queue) : code,
                       is_upload ? "upload" : "download", error);
}

void pl_cl_release(pl_cl_buffer *buffer) {
    if (buffer->memory == NULL)
        return;
    pl_error ignored;
    if (buffer->is_shared)
        pl_cl_finish(buffer->device, &ignored);
    else
        buffer->device->allocated -= buffer->bytes;
    if (!pl_cl_is_forked())
        clReleaseMemObject(buffer->memory);
    buffer->memory = NULL;
}

pl_status pl_cl_require_dtype(const pl_cl_device *device, parlab_dtype dtype, pl_error *error) {
    if (dtype != PARLAB_F64 || device->limits.has_f64)
        return PL_OK;
    return pl_fail(error, PL_SYSTEM,
                   "%s has no f64 (cl_khr_fp64): use f32 arrays, or a device that has it, such as "
                   "PoCL's (Debian and Ubuntu: pocl-opencl-icd)",
                   device->limits.name);
}
