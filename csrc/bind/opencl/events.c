/* Events: the commands that are under way, and the order among them. */
#include "bind/opencl/bind.h"
#include "lua/results.h"
#include "opencl/event.h"
#include "opencl/guest.h"

#define METATABLE "parlab.event"

typedef struct {
    cl_event event;
    pl_cl_device *device;
    bool uses_host; /* the memory of its user value */
} command;

cl_event *pl_cl_push_event(lua_State *L, pl_cl_device *device, int kept) {
    command *self = lua_newuserdatauv(L, sizeof *self, kept != 0);
    *self = (command){NULL, device, kept != 0};
    luaL_setmetatable(L, METATABLE);
    if (kept != 0) {
        lua_pushvalue(L, kept);
        lua_setiuservalue(L, -2, 1);
    }
    return &self->event;
}

int pl_cl_return_event(lua_State *L, const pl_cl_order *order, cl_int code, const char *doing) {
    pl_error error;
    if (pl_cl_check(code == CL_SUCCESS ? clFlush(order->queue) : code, doing, &error) != PL_OK)
        return pl_push_failure(L, &error);
    return 1;
}

static const command *test_event(lua_State *L, int index) {
    const command *self = luaL_testudata(L, index, METATABLE);
    return self != NULL && self->event != NULL ? self : NULL;
}

static pl_status add_event(pl_args args, const pl_cl_device *device, pl_cl_order *order,
                           pl_error *error) {
    const command *earlier = test_event(args.L, -1);
    if (earlier == NULL)
        pl_raise_expected(args, -1, "after", "an event or a list of events");
    if (earlier->device != device)
        return pl_cl_wait(earlier->event, &(pl_cl_stamps){0}, error);
    order->after = order->events;
    order->events[order->count++] = earlier->event;
    return PL_OK;
}

pl_status pl_cl_check_order(pl_args args, int options, pl_cl_device *device, pl_cl_order *order,
                            pl_error *error) {
    lua_State *L = args.L;
    int top = lua_gettop(L), queue = 1;
    if (pl_push_option(L, options, "queue") != LUA_TNIL)
        queue = (int)pl_check_integer(args, -1, "queue", 1, PL_CL_QUEUES);
    order->count = 0;
    order->after = NULL;
    pl_status status = pl_cl_queue(device, queue - 1, &order->queue, error);
    int type = pl_push_option(L, options, "after"), list = lua_gettop(L);
    if (type == LUA_TTABLE) {
        for (lua_pushnil(L); status == PL_OK && lua_next(L, list); lua_pop(L, 1)) {
            if (order->count == PL_CL_MOST_AFTER)
                pl_raise(args, "after must have at most %d events", PL_CL_MOST_AFTER);
            status = add_event(args, device, order, error);
        }
    } else if (type != LUA_TNIL && status == PL_OK) {
        status = add_event(args, device, order, error);
    }
    lua_settop(L, top);
    return status;
}

static const command *check_self(lua_State *L, const char *function) {
    const command *self = test_event(L, 1);
    if (self == NULL)
        pl_raise((pl_args){L, function}, "call it on an event, with a colon");
    return self;
}

static int wait_for(lua_State *L) {
    pl_cl_stamps stamps;
    pl_error error;
    if (pl_cl_wait(check_self(L, "event:wait")->event, &stamps, &error) != PL_OK)
        return pl_push_failure(L, &error);
    lua_createtable(L, 0, 4);
    pl_set_number(L, "queueing", pl_cl_seconds_between(stamps.queued, stamps.start));
    pl_set_number(L, "time", pl_cl_seconds_between(stamps.start, stamps.end));
    pl_set_number(L, "start", 1e-9 * (double)stamps.start);
    pl_set_number(L, "finish", 1e-9 * (double)stamps.end);
    return 1;
}

static int is_done(lua_State *L) {
    const command *self = check_self(L, "event:done");
    pl_error error;
    if (pl_cl_check_process(&error) != PL_OK)
        return pl_push_failure(L, &error);
    cl_int state = CL_COMPLETE;
    clGetEventInfo(self->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    lua_pushboolean(L, state <= CL_COMPLETE); /* errors are negative */
    return 1;
}

static int to_string(lua_State *L) {
    const command *self = lua_touserdata(L, 1);
    lua_pushfstring(L, "event on %s", self->device->limits.name);
    return 1;
}

static int release(lua_State *L) {
    command *self = lua_touserdata(L, 1);
    if (self->event != NULL && !pl_cl_is_forked()) {
        if (self->uses_host)
            clWaitForEvents(1, &self->event);
        clReleaseEvent(self->event);
    }
    self->event = NULL;
    return 0;
}

void pl_cl_open_events(lua_State *L) {
    static const luaL_Reg metamethods[] = {
        {"__gc", release}, {"__tostring", to_string}, {NULL, NULL}};
    static const luaL_Reg methods[] = {{"wait", wait_for}, {"done", is_done}, {NULL, NULL}};
    pl_cl_register_type(L, METATABLE, metamethods, methods);
}
