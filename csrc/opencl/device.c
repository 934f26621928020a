#include "opencl/device.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "opencl/guest.h"

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

#define ASK(what, field) clGetDeviceInfo(id, what, sizeof(field), &(field), NULL)

static bool has_flag(cl_device_id id, cl_device_info what) {
    cl_bool flag = CL_FALSE;
    ASK(what, flag);
    return flag;
}

static bool can_partition(cl_device_id id) {
    cl_device_partition_property ways[8] = {0};
    ASK(CL_DEVICE_PARTITION_PROPERTIES, ways);
    for (size_t i = 0; i < PL_COUNT(ways); i++)
        if (ways[i] == CL_DEVICE_PARTITION_BY_COUNTS)
            return true;
    return false;
}

static bool has_f64(cl_device_id id) {
    const char *wish = getenv("PARLAB_OPENCL_F64");
    cl_device_fp_config operations = 0;
    ASK(CL_DEVICE_DOUBLE_FP_CONFIG, operations);
    return operations != 0 && (wish == NULL || strcmp(wish, "0") != 0);
}

static void read_limits(cl_device_id id, pl_cl_limits *limits) {
    cl_device_type type = 0;
    ASK(CL_DEVICE_TYPE, type);
    ASK(CL_DEVICE_NAME, limits->name);
    ASK(CL_DEVICE_VENDOR, limits->vendor);
    ASK(CL_DEVICE_VERSION, limits->version);
    ASK(CL_DRIVER_VERSION, limits->driver);
    ASK(CL_DEVICE_MAX_COMPUTE_UNITS, limits->units);
    ASK(CL_DEVICE_MAX_CLOCK_FREQUENCY, limits->megahertz);
    ASK(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, limits->float_lanes);
    ASK(CL_DEVICE_MAX_WORK_GROUP_SIZE, limits->max_group);
    ASK(CL_DEVICE_MAX_WORK_ITEM_SIZES, limits->max_items);
    ASK(CL_DEVICE_GLOBAL_MEM_SIZE, limits->memory);
    ASK(CL_DEVICE_MAX_MEM_ALLOC_SIZE, limits->max_allocation);
    ASK(CL_DEVICE_LOCAL_MEM_SIZE, limits->local_memory);
    ASK(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, limits->cache);
    limits->type = type & CL_DEVICE_TYPE_GPU   ? PL_CL_GPU
                   : type & CL_DEVICE_TYPE_CPU ? PL_CL_CPU
                                               : PL_CL_ACCELERATOR;
    limits->has_f64 = has_f64(id);
    limits->shares_memory = has_flag(id, CL_DEVICE_HOST_UNIFIED_MEMORY);
    limits->can_partition = limits->units > 1 && can_partition(id);
    limits->is_usable = has_flag(id, CL_DEVICE_AVAILABLE) &&
                        has_flag(id, CL_DEVICE_COMPILER_AVAILABLE) &&
                        strverscmp(limits->version, "OpenCL 1.2") >= 0;
}

static pl_cl_device *new_device(cl_device_id id, const pl_cl_limits *limits) {
    pl_cl_device *device = malloc(sizeof *device);
    if (device != NULL)
        *device = (pl_cl_device){id,
                                 *limits,
                                 device,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .turn = PTHREAD_MUTEX_INITIALIZER,
                                 .pinning = PTHREAD_MUTEX_INITIALIZER,
                                 .relaying = PTHREAD_MUTEX_INITIALIZER};
    return device;
}

/* Returns the new end of the list. */
static pl_cl_device **add_devices(cl_platform_id platform, int index, pl_cl_device **end) {
    cl_device_id ids[MOST_DEVICES];
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count) != CL_SUCCESS)
        return end;
    for (cl_uint i = 0; i < count && i < MOST_DEVICES; i++) {
        pl_cl_limits limits = {.platform_index = index};
        clGetPlatformInfo(platform, CL_PLATFORM_NAME, PL_CL_TEXT, limits.platform, NULL);
        clGetPlatformInfo(platform, CL_PLATFORM_VERSION, PL_CL_TEXT, limits.platform_version, NULL);
        read_limits(ids[i], &limits);
        *end = new_device(ids[i], &limits);
        end = *end != NULL ? &(*end)->next : end;
    }
    return end;
}

pl_status pl_cl_find_devices(pl_cl_device **first, pl_error *error) {
    static pl_cl_device *found;
    if (pl_cl_check_process(error) != PL_OK)
        return PL_SYSTEM;
    pl_cl_signals signals;
    pl_cl_save_signals(&signals);
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    if (found == NULL && clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) == CL_SUCCESS) {
        pl_cl_device **end = &found;
        for (int i = 0; i < pl_min(count, MOST_PLATFORMS); i++)
            end = add_devices(platforms[i], i, end);
    }
    *first = found;
    pl_cl_restore_signals(&signals);
    if (*first != NULL)
        return PL_OK;
    return pl_fail(error, PL_SYSTEM,
                   "%s: install your GPU's OpenCL driver, or PoCL to run on the CPU "
                   "(Debian and Ubuntu: pocl-opencl-icd)",
                   count == 0 ? "there is no OpenCL platform" : "no OpenCL platform has a device");
}

static cl_int add_part(pl_cl_device *whole, cl_uint units, pl_cl_device **part) {
    const cl_device_partition_property way[] = {CL_DEVICE_PARTITION_BY_COUNTS, units,
                                                CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_device_id id;
    cl_int code = clCreateSubDevices(whole->id, way, 1, &id, NULL);
    if (code != CL_SUCCESS)
        return code;
    *part = new_device(id, &whole->limits);
    if (*part == NULL) {
        clReleaseDevice(id);
        return CL_OUT_OF_HOST_MEMORY;
    }
    (*part)->limits.units = units;
    (*part)->whole = whole;
    (*part)->next = whole->parts;
    whole->parts = *part;
    return CL_SUCCESS;
}

pl_status pl_cl_partition(pl_cl_device *device, cl_uint units, pl_cl_device **part,
                          pl_error *error) {
    *part = device;
    if (units == device->limits.units)
        return PL_OK;
    if (!device->limits.can_partition)
        return pl_fail(error, PL_SYSTEM, "%s cannot be partitioned: it runs on all %u units",
                       device->limits.name, device->limits.units);
    if (pl_cl_check_process(error) != PL_OK)
        return PL_SYSTEM;
    pl_cl_signals signals;
    pl_cl_save_signals(&signals);
    *part = device->whole->parts;
    while (*part != NULL && (*part)->limits.units != units)
        *part = (*part)->next;
    cl_int code = *part != NULL ? CL_SUCCESS : add_part(device->whole, units, part);
    pl_cl_restore_signals(&signals);
    return pl_cl_check(code, "partition the device", error);
}

pl_status pl_cl_queue(pl_cl_device *device, int number, cl_command_queue *queue, pl_error *error) {
    *queue = device->queues[number];
    if (pl_cl_check_process(error) != PL_OK)
        return PL_SYSTEM;
    if (*queue != NULL)
        return PL_OK;
    if (!device->limits.is_usable)
        return pl_fail(error, PL_SYSTEM,
                       "%s is not available, has no compiler, or is older than OpenCL 1.2",
                       device->limits.name);
    pl_cl_signals signals;
    pl_cl_save_signals(&signals);
    cl_int code = CL_SUCCESS;
    if (device->context == NULL)
        device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &code);
    if (code == CL_SUCCESS && device->queues[number] == NULL)
        device->queues[number] =
            clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &code);
    *queue = device->queues[number];
    pl_cl_restore_signals(&signals);
    return pl_cl_check(code, "open the device", error);
}

pl_status pl_cl_finish(pl_cl_device *device, pl_error *error) {
    if (pl_cl_check_process(error) != PL_OK)
        return PL_SYSTEM;
    pl_status status = PL_OK;
    for (int number = 0; number < PL_CL_QUEUES; number++) {
        cl_command_queue queue = device->queues[number];
        if (queue != NULL && pl_cl_check(clFinish(queue), "finish the work", error) != PL_OK)
            status = PL_SYSTEM;
    }
    return status;
}
