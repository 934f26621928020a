/* Arrays that live on a device. */
#include <string.h>

#include "bind/opencl/bind.h"
#include "lua/array.h"
#include "lua/call.h"
#include "lua/results.h"
#include "opencl/pinned.h"

void pl_cl_make_room(lua_State *L, pl_cl_device *device, double bytes) {
    /* As Lua does for its own memory, let it double between collections. */
    const double least_growth = 64 << 20;
    double held = (double)(device->allocated + device->pinned_bytes);
    double survived = pl_smaller((double)device->collected, held);
    double heap = 1024.0 * lua_gc(L, LUA_GCCOUNT);
    bool is_due = held - survived > pl_larger(pl_larger(survived, heap), least_growth);
    if (is_due ||
        (bytes > 0 && (double)device->allocated + bytes > 0.75 * (double)device->limits.memory)) {
        pl_error ignored;
        lua_gc(L, LUA_GCCOLLECT);
        pl_cl_finish(device, &ignored); /* the driver keeps what pending commands use */
        survived = (double)(device->allocated + device->pinned_bytes);
    }
    device->collected = (size_t)survived;
}

static pl_cl_array *push_closed(lua_State *L, int device_index, parlab_array layout) {
    pl_cl_array *array = lua_newuserdatauv(L, sizeof *array, PL_CL_HOST_VALUE);
    *array = (pl_cl_array){layout, {0}};
    array->layout.data = NULL;
    luaL_setmetatable(L, PL_DEVICE_ARRAY_METATABLE);
    lua_pushvalue(L, device_index);
    lua_setiuservalue(L, -2, PL_CL_DEVICE_VALUE);
    return array;
}

pl_status pl_cl_push_array(pl_args args, int device_index, parlab_array layout, pl_error *error) {
    pl_cl_device *device = pl_cl_to_device(args, device_index);
    double bytes = (double)layout.rows * (double)layout.cols * (double)pl_dtype_size(layout.dtype);
    pl_cl_make_room(args.L, device, bytes);
    pl_cl_array *array = push_closed(args.L, device_index, layout);
    if (pl_cl_require_dtype(device, layout.dtype, error) != PL_OK)
        return PL_SYSTEM;
    return pl_cl_allocate(device, bytes, &array->buffer, error);
}

pl_cl_array *pl_cl_test_array(pl_args args, int index, const char *name,
                              const pl_cl_device *device) {
    pl_cl_array *array = luaL_testudata(args.L, index, PL_DEVICE_ARRAY_METATABLE);
    if (array != NULL && array->buffer.memory == NULL)
        pl_raise(args, "%s is closed", name);
    if (array != NULL && device != NULL && array->buffer.device != device)
        pl_raise(args, "%s is on another device", name);
    return array;
}

static pl_cl_array *check_self(pl_args args) {
    pl_cl_array *self = pl_cl_test_array(args, 1, "the device array", NULL);
    if (self == NULL)
        pl_raise(args, "call it on a device array, with a colon");
    return self;
}

static const pl_view *check_twin(pl_args args, const pl_cl_array *self) {
    const pl_view *host = pl_check_view(args, 2, "array");
    char wanted[PL_LAYOUT_TEXT], given[PL_LAYOUT_TEXT];
    if (!pl_same_layout(&host->array, &self->layout))
        pl_raise(args, "array must be an %s, got an %s", pl_describe_layout(&self->layout, wanted),
                 pl_describe_layout(&host->array, given));
    return host;
}

/* OpenCL refuses an empty transfer, so a marker takes its place. */
static cl_int enqueue_transfer(const pl_cl_array *self, const parlab_array *host, pl_range range,
                               bool is_upload, const pl_cl_order *order, cl_event *event) {
    size_t size = pl_dtype_size(host->dtype), offset = (size_t)range.first * size;
    size_t bytes = (size_t)(range.end - range.first) * size;
    if (bytes == 0)
        return clEnqueueMarkerWithWaitList(order->queue, order->count, order->after, event);
    char *data = (char *)host->data + offset;
    if (is_upload)
        return clEnqueueWriteBuffer(order->queue, self->buffer.memory, CL_FALSE, offset, bytes,
                                    data, order->count, order->after, event);
    return clEnqueueReadBuffer(order->queue, self->buffer.memory, CL_FALSE, offset, bytes, data,
                               order->count, order->after, event);
}

/* It follows the work on all queues. Returns the value at the top, or nil and a message. */
static int transfer_now(pl_args args, const pl_cl_array *self, const pl_view *host,
                        bool is_upload) {
    int result = lua_gettop(args.L);
    const parlab_array *room = &host->array;
    if (!pl_is_contiguous(host))
        room = is_upload ? pl_push_copy(args, host) : pl_push_array(args, host->array);
    pl_error error;
    if (pl_cl_transfer(&self->buffer, room, is_upload, &error) != PL_OK)
        return pl_push_failure(args.L, &error);
    if (!is_upload && !pl_is_contiguous(host))
        pl_view_scatter(room->data, host);
    lua_settop(args.L, result);
    return 1;
}

static int upload(lua_State *L) {
    pl_args args = {L, "device_array:upload"};
    const pl_cl_array *self = check_self(args);
    lua_settop(L, 2);
    if (lua_isnil(L, 2) && self->buffer.is_shared) {
        lua_getiuservalue(L, 1, PL_CL_HOST_VALUE);
        lua_replace(L, 2);
    }
    lua_pushvalue(L, 1);
    return transfer_now(args, self, check_twin(args, self), true);
}

static int download(lua_State *L) {
    pl_args args = {L, "device_array:download"};
    const pl_cl_array *self = check_self(args);
    lua_settop(L, 2);
    if (lua_isnil(L, 2)) {
        if (self->buffer.is_shared)
            lua_getiuservalue(L, 1, PL_CL_HOST_VALUE);
        else
            pl_push_array(args, self->layout);
        lua_replace(L, 2);
    }
    return transfer_now(args, self, check_twin(args, self), false);
}

static int start_transfer(pl_args args, bool is_upload) {
    lua_State *L = args.L;
    lua_settop(L, 3);
    const pl_cl_array *self = check_self(args);
    check_twin(args, self);
    const parlab_array *host = pl_check_array(args, 2, "array");
    pl_check_options(args, 3, (const char *const[]){"first", "last", "queue", "after", NULL});
    pl_range range = {0, host->length};
    if (pl_push_option(L, 3, "first") != LUA_TNIL)
        range.first = pl_check_integer(args, -1, "first", 1, host->length + 1) - 1;
    if (pl_push_option(L, 3, "last") != LUA_TNIL)
        range.end = pl_check_integer(args, -1, "last", range.first, host->length);
    pl_cl_order order;
    pl_error error;
    if (pl_cl_check_order(args, 3, self->buffer.device, &order, &error) != PL_OK)
        return pl_push_failure(L, &error);
    cl_event *event = pl_cl_push_event(L, self->buffer.device, 2);
    cl_int code = enqueue_transfer(self, host, range, is_upload, &order, event);
    /* Borrowed elements may go away while the array is reachable. Pinned ones wait first. */
    if (code == CL_SUCCESS && pl_is_borrowed(L, 2) &&
        !pl_cl_is_pinned(self->buffer.device, host->data))
        code = clWaitForEvents(1, event);
    return pl_cl_return_event(L, &order, code, is_upload ? "upload" : "download");
}

static int start_upload(lua_State *L) {
    return start_transfer((pl_args){L, "device_array:start_upload"}, true);
}

static int start_download(lua_State *L) {
    return start_transfer((pl_args){L, "device_array:start_download"}, false);
}

static int close_array(lua_State *L) {
    pl_cl_array *self = luaL_testudata(L, 1, PL_DEVICE_ARRAY_METATABLE);
    if (self == NULL)
        pl_raise((pl_args){L, "device_array:close"}, "call it on a device array, with a colon");
    pl_cl_release(&self->buffer);
    lua_pushnil(L);
    lua_setiuservalue(L, 1, PL_CL_HOST_VALUE);
    return 0;
}

static int refuse_element(lua_State *L) {
    pl_raise((pl_args){L, "device_array"}, "its elements are on the device: download it first");
}

static int read_field(lua_State *L) {
    const pl_cl_array *self = lua_touserdata(L, 1);
    if (lua_type(L, 2) != LUA_TSTRING)
        return refuse_element(L);
    const char *key = lua_tostring(L, 2);
    if (strcmp(key, "shape") == 0)
        pl_push_shape(L, &self->layout);
    else if (strcmp(key, "dtype") == 0)
        lua_pushstring(L, pl_dtype_names[self->layout.dtype]);
    else if (strcmp(key, "device") == 0)
        lua_getiuservalue(L, 1, PL_CL_DEVICE_VALUE);
    else if (strcmp(key, "shared") == 0)
        lua_pushboolean(L, self->buffer.is_shared);
    else
        lua_rawget(L, lua_upvalueindex(1));
    return 1;
}

static int length(lua_State *L) {
    lua_pushinteger(L, ((const pl_cl_array *)lua_touserdata(L, 1))->layout.length);
    return 1;
}

static int to_string(lua_State *L) {
    const pl_cl_array *self = lua_touserdata(L, 1);
    char layout[PL_LAYOUT_TEXT];
    bool is_open = self->buffer.memory != NULL;
    lua_pushfstring(L, is_open ? "%s on %s" : "%s, closed",
                    pl_describe_layout(&self->layout, layout),
                    is_open ? self->buffer.device->limits.name : "");
    return 1;
}

/* zeros(shape, dtype, device) */
static int zeros(lua_State *L) {
    static const cl_uchar zero;
    pl_args args = {L, "device:zeros"};
    pl_error error;
    if (pl_cl_push_array(args, 3, pl_check_layout(args), &error) != PL_OK)
        return pl_push_failure(L, &error);
    const pl_cl_buffer *buffer = &((const pl_cl_array *)lua_touserdata(L, -1))->buffer;
    cl_int code = clEnqueueFillBuffer(buffer->device->queues[0], buffer->memory, &zero, 1, 0,
                                      buffer->bytes, 0, NULL, NULL);
    if (pl_cl_check(code, "clear the array", &error) != PL_OK ||
        pl_cl_finish(buffer->device, &error) != PL_OK)
        return pl_push_failure(L, &error);
    return 1;
}

static int push_copy(pl_args args, const pl_view *host) {
    pl_error error;
    if (pl_cl_push_array(args, 1, host->array, &error) != PL_OK)
        return pl_push_failure(args.L, &error);
    return transfer_now(args, lua_touserdata(args.L, -1), host, true);
}

/* copy(device, array) */
static int copy(lua_State *L) {
    pl_args args = {L, "device:upload"};
    return push_copy(args, pl_check_view(args, 2, "array"));
}

/* share(device, array) */
static int share(lua_State *L) {
    pl_args args = {L, "device:share"};
    pl_cl_device *device = pl_cl_to_device(args, 1);
    const pl_view *view = pl_check_view(args, 2, "array");
    const parlab_array *host = &view->array;
    if (pl_is_borrowed(L, 2) || !pl_is_contiguous(view) || !pl_cl_can_share(device, host))
        return push_copy(args, view);
    pl_cl_array *self = push_closed(L, 1, *host);
    self->layout.data = host->data;
    lua_pushvalue(L, 2);
    lua_setiuservalue(L, -2, PL_CL_HOST_VALUE);
    pl_error error;
    if (pl_cl_require_dtype(device, host->dtype, &error) != PL_OK ||
        pl_cl_share(device, host, &self->buffer, &error) != PL_OK)
        return pl_push_failure(L, &error);
    return 1;
}

void pl_cl_open_arrays(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"upload", upload},
        {"download", download},
        {"start_upload", start_upload},
        {"start_download", start_download},
        {"close", close_array},
        {NULL, NULL},
    };
    static const luaL_Reg metamethods[] = {
        {"__index", read_field},
        {"__newindex", refuse_element},
        {"__len", length},
        {"__tostring", to_string},
        {"__gc", close_array},
        {"__close", close_array},
        {NULL, NULL},
    };
    static const luaL_Reg functions[] = {
        {"zeros", zeros}, {"copy", copy}, {"share", share}, {NULL, NULL}};
    pl_cl_register_type(L, PL_DEVICE_ARRAY_METATABLE, metamethods, methods);
    luaL_setfuncs(L, functions, 0);
}
