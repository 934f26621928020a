#include "opencl/pinned.h"

#include <string.h>

#include "base/common.h"
#include "opencl/guest.h"

/* The processor copies one slot of the relay while the other crosses the bus. */
enum { SLOTS = 2, SLOT_BYTES = 2 << 20 };

pl_status pl_cl_pin(pl_cl_device *device, double bytes, pl_cl_pinned *pinned, pl_error *error) {
    *pinned = (pl_cl_pinned){.device = device};
    if (bytes > (double)device->limits.max_allocation)
        return pl_fail(error, PL_SYSTEM, "%.0f bytes are more than the %llu that %s allows at once",
                       bytes, (unsigned long long)device->limits.max_allocation,
                       device->limits.name);
    cl_command_queue queue;
    if (pl_cl_queue(device, 0, &queue, error) != PL_OK)
        return PL_SYSTEM;
    cl_int code;
    size_t size = bytes > 0 ? (size_t)bytes : 1; /* OpenCL has no empty buffers */
    cl_mem memory = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &code);
    if (code == CL_SUCCESS)
        pinned->data = clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                          size, 0, NULL, NULL, &code);
    if (code != CL_SUCCESS) {
        if (memory != NULL)
            clReleaseMemObject(memory);
        return pl_cl_check(code, "pin memory", error);
    }
    pinned->memory = memory;
    pinned->bytes = size;
    device->pinned_bytes += size;
    pthread_mutex_lock(&device->pinning);
    pinned->next = device->pinned;
    device->pinned = pinned;
    pthread_mutex_unlock(&device->pinning);
    return PL_OK;
}

void pl_cl_unpin(pl_cl_pinned *pinned) {
    if (pinned->memory == NULL || pl_cl_is_forked())
        return;
    pl_cl_device *device = pinned->device;
    pthread_mutex_lock(&device->pinning);
    pl_cl_pinned **link = &device->pinned;
    while (*link != pinned)
        link = &(*link)->next;
    *link = pinned->next;
    pthread_mutex_unlock(&device->pinning);
    device->pinned_bytes -= pinned->bytes;
    pl_error ignored;
    pl_cl_finish(device, &ignored);
    clEnqueueUnmapMemObject(device->queues[0], pinned->memory, pinned->data, 0, NULL, NULL);
    clFinish(device->queues[0]);
    clReleaseMemObject(pinned->memory);
    pinned->memory = NULL;
}

bool pl_cl_is_pinned(pl_cl_device *device, const void *data) {
    pthread_mutex_lock(&device->pinning);
    const pl_cl_pinned *each = device->pinned;
    while (each != NULL && (uintptr_t)data - (uintptr_t)each->data >= each->bytes)
        each = each->next;
    pthread_mutex_unlock(&device->pinning);
    return each != NULL;
}

bool pl_cl_wants_relay(pl_cl_device *device, const void *host, size_t bytes) {
    if (device->limits.shares_memory || bytes <= SLOT_BYTES || pl_cl_is_pinned(device, host))
        return false;
    pl_error ignored; /* the system may refuse to lock memory, and the transfer needs none */
    pthread_mutex_lock(&device->relaying);
    bool exists = device->relay.memory != NULL ||
                  pl_cl_pin(device, (double)SLOTS * SLOT_BYTES, &device->relay, &ignored) == PL_OK;
    pthread_mutex_unlock(&device->relaying);
    return exists;
}

typedef struct {
    char *pinned, *host;
    size_t bytes;
    cl_event event; /* NULL if it is free */
} slot;

static cl_int free_slot(slot *self, bool is_upload) {
    if (self->event == NULL)
        return CL_SUCCESS;
    cl_int code = clWaitForEvents(1, &self->event);
    clReleaseEvent(self->event);
    self->event = NULL;
    if (code == CL_SUCCESS && !is_upload)
        memcpy(self->host, self->pinned, self->bytes);
    return code;
}

static cl_int start_slot(cl_command_queue queue, cl_mem memory, size_t offset, slot *self,
                         bool is_upload) {
    if (is_upload)
        memcpy(self->pinned, self->host, self->bytes);
    cl_int code = is_upload ? clEnqueueWriteBuffer(queue, memory, CL_FALSE, offset, self->bytes,
                                                   self->pinned, 0, NULL, &self->event)
                            : clEnqueueReadBuffer(queue, memory, CL_FALSE, offset, self->bytes,
                                                  self->pinned, 0, NULL, &self->event);
    return code == CL_SUCCESS ? clFlush(queue) : code;
}

pl_status pl_cl_relay(pl_cl_device *device, cl_mem memory, void *host, size_t bytes, bool is_upload,
                      pl_error *error) {
    slot slots[SLOTS] = {0};
    cl_int code = CL_SUCCESS;
    pthread_mutex_lock(&device->relaying);
    for (size_t offset = 0; code == CL_SUCCESS && offset < bytes; offset += SLOT_BYTES) {
        size_t number = offset / SLOT_BYTES % SLOTS;
        code = free_slot(&slots[number], is_upload);
        slots[number] =
            (slot){(char *)device->relay.data + number * SLOT_BYTES, (char *)host + offset,
                   (size_t)pl_min(SLOT_BYTES, (int64_t)(bytes - offset)), NULL};
        if (code == CL_SUCCESS)
            code = start_slot(device->queues[0], memory, offset, &slots[number], is_upload);
    }
    for (int number = 0; number < SLOTS; number++) {
        cl_int last = free_slot(&slots[number], is_upload);
        code = code == CL_SUCCESS ? last : code;
    }
    pthread_mutex_unlock(&device->relaying);
    return pl_cl_check(code, is_upload ? "upload" : "download", error);
}
