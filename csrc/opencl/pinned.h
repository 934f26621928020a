/* Host memory that is locked in place, so that a device with memory of its own can fetch it
 * without the processor. OpenCL gives it as a mapped buffer with CL_MEM_ALLOC_HOST_PTR. */
#ifndef PL_OPENCL_PINNED_H
#define PL_OPENCL_PINNED_H

#include "opencl/device.h"

/* The device lists `*pinned`, which must not move until it is unpinned. */
pl_status pl_cl_pin(pl_cl_device *device, double bytes, pl_cl_pinned *pinned, pl_error *error);

/* It first waits for the device, and may be called again. */
void pl_cl_unpin(pl_cl_pinned *pinned);

bool pl_cl_is_pinned(pl_cl_device *device, const void *data);

/* Whether a transfer is long enough to gain from the device's pinned relay, and there is one. */
bool pl_cl_wants_relay(pl_cl_device *device, const void *host, size_t bytes);

/* A transfer through the relay on the first queue. It returns when the data has arrived. */
pl_status pl_cl_relay(pl_cl_device *device, cl_mem memory, void *host, size_t bytes, bool is_upload,
                      pl_error *error);

#endif
