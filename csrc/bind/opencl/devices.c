/* Listing, choosing and partitioning devices. */
#include "bind/opencl/bind.h"
#include "lua/results.h"
#include "opencl/choice.h"

#define METATABLE "parlab.opencl.handle"

static pl_cl_device *test_device(lua_State *L, int index) {
    pl_push_option(L, index, "handle");
    pl_cl_device **handle = luaL_testudata(L, -1, METATABLE);
    lua_pop(L, 1);
    return handle != NULL ? *handle : NULL;
}

pl_cl_device *pl_cl_to_device(pl_args args, int index) {
    pl_cl_device *device = test_device(args.L, index);
    if (device == NULL)
        pl_raise(args, "call it on a device, with a colon");
    return device;
}

pl_status pl_cl_check_wish(pl_args args, int index, pl_cl_device **device, pl_error *error) {
    *device = test_device(args.L, index);
    if (*device != NULL)
        return PL_OK;
    pl_cl_wish wish = {0};
    if (lua_type(args.L, index) == LUA_TNUMBER)
        wish.number = (int64_t)pl_check_number(args, index, "device", PL_COUNT_FROM_1);
    else if (lua_type(args.L, index) == LUA_TSTRING)
        wish.text = pl_check_string(args, index, "device");
    else if (!lua_isnoneornil(args.L, index))
        pl_raise_expected(args, index, "device",
                          "an index, \"gpu\", \"cpu\", a part of a name, or a device");
    pl_cl_device *first;
    pl_status status = pl_cl_find_devices(&first, error);
    return status == PL_OK ? pl_cl_choose_device(first, wish, device, error) : status;
}

/* A process that exits under a running kernel may crash in the driver's destructors. */
static int finish_on_close(lua_State *L) {
    pl_error ignored;
    pl_cl_finish(*(pl_cl_device **)lua_touserdata(L, 1), &ignored);
    return 0;
}

static void push_device(lua_State *L, pl_cl_device *device) {
    const pl_cl_limits *limits = &device->limits;
    lua_newtable(L);
    *(pl_cl_device **)lua_newuserdatauv(L, sizeof(pl_cl_device *), 0) = device;
    luaL_setmetatable(L, METATABLE);
    lua_setfield(L, -2, "handle");
    pl_set_string(L, "name", limits->name);
    pl_set_string(L, "vendor", limits->vendor);
    pl_set_string(L, "version", limits->version);
    pl_set_string(L, "driver", limits->driver);
    pl_set_string(L, "platform", limits->platform);
    pl_set_string(L, "platform_version", limits->platform_version);
    pl_set_integer(L, "platform_index", limits->platform_index + 1);
    pl_set_string(L, "type", pl_cl_type_names[limits->type]);
    pl_set_integer(L, "units", limits->units);
    pl_set_number(L, "clock", 1e6 * limits->megahertz);
    pl_set_integer(L, "lanes", limits->float_lanes);
    pl_set_integer(L, "max_group", (lua_Integer)limits->max_group);
    pl_set_integer(L, "memory", (lua_Integer)limits->memory);
    pl_set_integer(L, "max_allocation", (lua_Integer)limits->max_allocation);
    pl_set_integer(L, "local_memory", (lua_Integer)limits->local_memory);
    pl_set_integer(L, "cache", (lua_Integer)limits->cache);
    pl_set_flag(L, "f64", limits->has_f64);
    pl_set_flag(L, "shares_memory", limits->shares_memory);
    pl_set_flag(L, "partitionable", limits->can_partition);
    pl_set_flag(L, "usable", limits->is_usable);
}

/* The upvalue is the state's one list of devices. */
static int devices(lua_State *L) {
    pl_cl_device *device;
    pl_error error;
    if (pl_cl_find_devices(&device, &error) != PL_OK)
        return pl_push_failure(L, &error);
    lua_pushvalue(L, lua_upvalueindex(1));
    for (lua_Integer index = 1; device != NULL; device = device->next, index++) {
        if ((lua_Unsigned)index <= lua_rawlen(L, -1))
            continue;
        push_device(L, device);
        pl_set_integer(L, "index", index);
        lua_rawseti(L, -2, index);
    }
    return 1;
}

/* choose(fn, wish) gives the wish if that is a device, and otherwise one from the list. */
static int choose(lua_State *L) {
    lua_settop(L, 2);
    pl_cl_device *chosen;
    pl_error error;
    if (pl_cl_check_wish((pl_args){L, luaL_checkstring(L, 1)}, 2, &chosen, &error) != PL_OK)
        return pl_push_failure(L, &error);
    for (lua_Integer index = 1; test_device(L, 2) != chosen; index++) {
        luaL_argcheck(L, lua_rawgeti(L, lua_upvalueindex(1), index) != LUA_TNIL, 2, "not listed");
        lua_replace(L, 2);
    }
    return 1;
}

static int partition(lua_State *L) {
    pl_args args = {L, "device:partition"};
    pl_cl_device *device = pl_cl_to_device(args, 1), *part;
    cl_uint units = (cl_uint)pl_check_integer(args, 2, "units", 1, device->limits.units);
    pl_error error;
    if (pl_cl_partition(device, units, &part, &error) != PL_OK)
        return pl_push_failure(L, &error);
    push_device(L, part);
    return 1;
}

static int finish(lua_State *L) {
    pl_error error;
    pl_cl_device *device = pl_cl_to_device((pl_args){L, "device:finish"}, 1);
    return pl_push_success(L, pl_cl_finish(device, &error), &error);
}

static int usage(lua_State *L) {
    pl_cl_device *device = pl_cl_to_device((pl_args){L, "device:usage"}, 1);
    lua_newtable(L);
    pl_set_integer(L, "bytes", (lua_Integer)device->allocated);
    pl_set_integer(L, "pinned", (lua_Integer)device->pinned_bytes);
    pl_set_integer(L, "builds", device->built);
    return 1;
}

void pl_cl_open_devices(lua_State *L) {
    static const luaL_Reg metamethods[] = {{"__gc", finish_on_close}, {NULL, NULL}};
    static const luaL_Reg functions[] = {{"devices", devices},     {"choose", choose},
                                         {"partition", partition}, {"finish", finish},
                                         {"usage", usage},         {NULL, NULL}};
    pl_cl_register_type(L, METATABLE, metamethods, NULL);
    lua_newtable(L);
    luaL_setfuncs(L, functions, 1);
}
