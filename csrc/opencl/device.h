/* The process's OpenCL devices. They last as long as it does, and any thread may use them. */
#ifndef PL_OPENCL_DEVICE_H
#define PL_OPENCL_DEVICE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "opencl/api.h"

enum { PL_CL_TEXT = 256, PL_CL_QUEUES = 8, PL_CL_SCRATCHES = 5, PL_CL_DIMENSIONS = 3 };

typedef enum { PL_CL_GPU, PL_CL_ACCELERATOR, PL_CL_CPU } pl_cl_type;

typedef struct {
    char name[PL_CL_TEXT], vendor[PL_CL_TEXT], version[PL_CL_TEXT], driver[PL_CL_TEXT];
    char platform[PL_CL_TEXT], platform_version[PL_CL_TEXT];
    size_t max_group, max_items[PL_CL_DIMENSIONS];
    cl_ulong memory, max_allocation, local_memory, cache;
    int platform_index;
    pl_cl_type type;
    cl_uint units, megahertz, float_lanes;
    bool has_f64, shares_memory, can_partition;
    bool is_usable; /* available, with a compiler, and of version 1.2 or later */
} pl_cl_limits;

typedef struct pl_cl_device pl_cl_device;

typedef struct {
    pl_cl_device *device;
    cl_mem memory; /* NULL once it is released */
    size_t bytes;
    bool is_shared; /* it is a host array's own memory */
} pl_cl_buffer;

typedef struct pl_cl_pinned {
    pl_cl_device *device;
    cl_mem memory; /* NULL unless it is pinned */
    void *data;
    size_t bytes;
    struct pl_cl_pinned *next;
} pl_cl_pinned;

struct pl_cl_device {
    cl_device_id id;
    pl_cl_limits limits;
    pl_cl_device *whole; /* itself, unless it is a part of another */
    pl_cl_device *next;  /* in the process's list, or in the whole's parts */
    pl_cl_device *parts;

    cl_context context; /* there once a queue is */
    _Atomic(cl_command_queue) queues[PL_CL_QUEUES];
    atomic_size_t allocated;   /* bytes */
    atomic_size_t collected;   /* what was allocated or pinned after the last garbage collection */
    atomic_int_fast64_t built; /* programs */

    pthread_mutex_t lock; /* for the next two */
    struct pl_cl_program *programs;
    char *tunings;

    pthread_mutex_t turn; /* a built-in kernel holds it, and with it the scratch buffers */
    pl_cl_buffer scratch[PL_CL_SCRATCHES];

    pthread_mutex_t pinning; /* for the list */
    pl_cl_pinned *pinned;
    atomic_size_t pinned_bytes;
    pthread_mutex_t relaying; /* for the relay, which transfers of other memory pass through */
    pl_cl_pinned relay;
};

/* The first of a list. It fails, and says what to install, if there is none. */
pl_status pl_cl_find_devices(pl_cl_device **first, pl_error *error);

/* A device with so many of this one's compute units. */
pl_status pl_cl_partition(pl_cl_device *device, cl_uint units, pl_cl_device **part,
                          pl_error *error);

/* Queues are in-order, record times, and are made on first use. Whatever calls the driver starts
 * here, where a forked child is turned away. */
pl_status pl_cl_queue(pl_cl_device *device, int number, cl_command_queue *queue, pl_error *error);

/* Waits for all its queues. */
pl_status pl_cl_finish(pl_cl_device *device, pl_error *error);

#endif
