/* What the files of parlab.opencl_core share. Each pl_cl_open_* adds its functions to the table at
 * the top, and may be called again. Their Lua signatures are in lua/parlab/meta/opencl.lua. */
#ifndef PL_BIND_OPENCL_BIND_H
#define PL_BIND_OPENCL_BIND_H

#include "lua/args.h"
#include "opencl/buffer.h"

void pl_cl_open_devices(lua_State *L);
void pl_cl_open_arrays(lua_State *L);
void pl_cl_open_pinned(lua_State *L);
void pl_cl_open_events(lua_State *L);
void pl_cl_open_kernels(lua_State *L);
void pl_cl_open_merge(lua_State *L);
void pl_cl_open_offload(lua_State *L);

/* A device in Lua is a table of its limits, with a handle. */
pl_cl_device *pl_cl_to_device(pl_args args, int index);

/* The device that the value at the positive index means: a device, an index, a text, or nil. */
pl_status pl_cl_check_wish(pl_args args, int index, pl_cl_device **device, pl_error *error);

/* Registers a metatable that Lua code cannot reach. Each metamethod has the methods as upvalue. */
void pl_cl_register_type(lua_State *L, const char *name, const luaL_Reg *metamethods,
                         const luaL_Reg *methods);

/* Its user values are the device's table and, if it is shared, the host's array. */
enum { PL_CL_DEVICE_VALUE = 1, PL_CL_HOST_VALUE };
typedef struct {
    parlab_array layout; /* its data is NULL unless it is shared */
    pl_cl_buffer buffer;
} pl_cl_array;

_Static_assert(sizeof(pl_cl_array) < sizeof(parlab_array) + PARLAB_ALIGNMENT,
               "bind/kernels.c tells a device array by its size first");

/* NULL for another kind of value. It raises if the array is closed, or not on `device`. */
pl_cl_array *pl_cl_test_array(pl_args args, int index, const char *name,
                              const pl_cl_device *device);

/* Pushes a new array on the device at the positive index; after a failure, a closed one. */
pl_status pl_cl_push_array(pl_args args, int device_index, parlab_array layout, pl_error *error);

/* The collector does not see device memory, so this runs it when enough may have become garbage. */
void pl_cl_make_room(lua_State *L, pl_cl_device *device, double bytes);

enum { PL_CL_MOST_AFTER = 64 };

/* Where a command goes and what it waits for. */
typedef struct {
    cl_command_queue queue;
    cl_uint count;
    cl_event *after; /* NULL, or `events` */
    cl_event events[PL_CL_MOST_AFTER];
} pl_cl_order;

/* Reads the options `queue` and `after`. It waits here for the events of other devices. */
pl_status pl_cl_check_order(pl_args args, int options, pl_cl_device *device, pl_cl_order *order,
                            pl_error *error);

/* Pushes an event, and returns the place for its command's cl_event. With a `kept` index other than
 * 0, the value there stays alive until the command has ended. */
cl_event *pl_cl_push_event(lua_State *L, pl_cl_device *device, int kept);

/* Starts the queue, and returns the event at the top; or nil and a message if `code` is an error.
 */
int pl_cl_return_event(lua_State *L, const pl_cl_order *order, cl_int code, const char *doing);

#endif
