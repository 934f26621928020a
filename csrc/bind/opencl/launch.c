/* The arguments and the range of a launch. A driver checks little, and crashes on the rest. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "bind/opencl/kernel.h"

static void check_keys(pl_args args, int call, const pl_cl_own_kernel *self) {
    static const char *const known[] = {"range", "group", "offset", "queue", "after", NULL};
    lua_State *L = args.L;
    if (!lua_istable(L, call))
        pl_raise_expected(args, call, "the call", "a table such as { x, y, range = n }");
    lua_Integer given = 0;
    for (lua_pushnil(L); lua_next(L, call); lua_pop(L, 1)) {
        if (lua_isinteger(L, -2) && lua_tointeger(L, -2) > 0) {
            given = pl_max(given, lua_tointeger(L, -2));
        } else {
            lua_pushvalue(L, -2);
            pl_check_choice(args, -1, "option", known);
            lua_pop(L, 1);
        }
    }
    if (given != self->count)
        pl_raise(args, "%s takes %d argument%s, got %I", self->name, (int)self->count,
                 self->count == 1 ? "" : "s", given);
}

static const char *push_name(lua_State *L, const pl_cl_own_kernel *self, cl_uint index) {
    return lua_pushfstring(L, "argument %d (%s %s)", (int)index + 1, self->parameters[index].type,
                           self->parameters[index].name);
}

/* The functions below take the value at the top. They name it only to complain: that takes longer
 * than all the rest. */
static _Noreturn void refuse(pl_args args, const pl_cl_own_kernel *self, cl_uint index,
                             const char *expected) {
    pl_raise_expected(args, -2, push_name(args.L, self, index), expected);
}

static const char *push_dtypes(lua_State *L, unsigned dtypes) {
    luaL_Buffer names;
    luaL_buffinit(L, &names);
    for (int dtype = 0; dtypes >> dtype != 0; dtype++) {
        if ((dtypes >> dtype & 1) == 0)
            continue;
        luaL_addstring(&names, luaL_bufflen(&names) > 0 ? " or " : "");
        luaL_addstring(&names, pl_dtype_names[dtype]);
    }
    luaL_pushresult(&names);
    return lua_tostring(L, -1);
}

/* Bytes that are left over betray a forgotten padding, or rows of another length. A vector of 2,
 * 4, 8 or 16 has neither, and kernels often finish such an array with scalars. */
static bool has_whole_elements(const pl_cl_parameter *parameter, const parlab_array *array) {
    if (parameter->size == 0 || (parameter->scalar != NULL && parameter->lanes != 3))
        return true;
    if (parameter->lanes == 3 && array->rank == 2 && array->cols == 3)
        return false;
    return pl_array_bytes(array) % parameter->size == 0;
}

static cl_int set_array(pl_args args, const pl_cl_own_kernel *self, cl_uint index) {
    const pl_cl_parameter *parameter = &self->parameters[index];
    const pl_cl_array *array = pl_cl_test_array(args, -1, parameter->name, self->device);
    if (array == NULL)
        refuse(args, self, index, "a device array (see device:upload)");
    char layout[PL_LAYOUT_TEXT];
    if (parameter->dtypes != 0 && (parameter->dtypes >> array->layout.dtype & 1) == 0)
        pl_raise(args, "%s must be an array of %s, got an %s", push_name(args.L, self, index),
                 push_dtypes(args.L, parameter->dtypes),
                 pl_describe_layout(&array->layout, layout));
    if (!has_whole_elements(parameter, &array->layout))
        pl_raise(args, "%s must hold whole elements of %I bytes, with any padding, got an %s",
                 push_name(args.L, self, index), (lua_Integer)parameter->size,
                 pl_describe_layout(&array->layout, layout));
    return clSetKernelArg(self->kernel, index, sizeof(cl_mem), &array->buffer.memory);
}

static cl_int set_local(pl_args args, const pl_cl_own_kernel *self, cl_uint index, double *total) {
    const pl_cl_parameter *parameter = &self->parameters[index];
    bool is_row = parameter->size != 0 && strchr(parameter->type, '[') != NULL;
    bool counts_elements = is_row || parameter->scalar != NULL;
    lua_Integer count = lua_type(args.L, -1) == LUA_TNUMBER ? lua_tointeger(args.L, -1) : 0;
    if (count < 1)
        refuse(args, self, index,
               counts_elements ? "a number of elements of local memory"
                               : "a number of bytes of local memory");
    size_t size = counts_elements ? parameter->size : 1;
    *total += (double)count * (double)size;
    if (*total > (double)self->device->limits.local_memory)
        pl_raise(args, "%s takes more local memory than the device's %I bytes",
                 push_name(args.L, self, index), (lua_Integer)self->device->limits.local_memory);
    if (parameter->size != 0 && (size_t)count * size % parameter->size != 0)
        pl_raise(args, "%s counts bytes, and must be a multiple of %I, got %I",
                 push_name(args.L, self, index), (lua_Integer)parameter->size, count);
    return clSetKernelArg(self->kernel, index, (size_t)count * size, NULL);
}

static cl_int set_number(pl_args args, const pl_cl_own_kernel *self, cl_uint index) {
    lua_State *L = args.L;
    const pl_cl_scalar *scalar = self->parameters[index].scalar;
    int is_whole;
    lua_Integer whole = lua_tointegerx(L, -1, &is_whole);
    double real = lua_tonumber(L, -1);
    if (lua_type(L, -1) != LUA_TNUMBER)
        refuse(args, self, index, "a number");
    if (scalar->is_float && scalar->size == sizeof(double))
        return clSetKernelArg(self->kernel, index, sizeof real, &real);
    if (scalar->is_float) {
        if (isfinite(real) && fabs(real) > CL_FLT_MAX)
            refuse(args, self, index, "a number that a float can hold");
        return clSetKernelArg(self->kernel, index, sizeof(float), &(float){(float)real});
    }
    if (!is_whole || whole < scalar->least || whole > scalar->most)
        pl_check_integer(args, -2, push_name(L, self, index), scalar->least, scalar->most);
    const void *value = scalar->size == 1   ? (const void *)&(uint8_t){(uint8_t)whole}
                        : scalar->size == 2 ? (const void *)&(uint16_t){(uint16_t)whole}
                        : scalar->size == 4 ? (const void *)&(uint32_t){(uint32_t)whole}
                                            : &whole;
    return clSetKernelArg(self->kernel, index, scalar->size, value);
}

/* A vector, a struct or a typedef. */
static cl_int set_bytes(pl_args args, const pl_cl_own_kernel *self, cl_uint index) {
    const pl_cl_parameter *parameter = &self->parameters[index];
    if (lua_type(args.L, -1) != LUA_TSTRING)
        refuse(args, self, index, "its bytes as a string (see string.pack)");
    size_t length = lua_rawlen(args.L, -1);
    if (parameter->size != 0 && length != parameter->size)
        pl_raise(args, "%s must have %I bytes, got %I", push_name(args.L, self, index),
                 (lua_Integer)parameter->size, (lua_Integer)length);
    return clSetKernelArg(self->kernel, index, length, lua_tostring(args.L, -1));
}

static void set_arguments(pl_args args, int call, const pl_cl_own_kernel *self) {
    double local_bytes = (double)self->needs.local_memory;
    for (cl_uint i = 0; i < self->count; i++) {
        const pl_cl_parameter *parameter = &self->parameters[i];
        lua_rawgeti(args.L, call, i + 1);
        if (parameter->passing == PL_CL_UNSUPPORTED)
            pl_raise(args, "%s: images and samplers are not supported", push_name(args.L, self, i));
        cl_int code = parameter->passing == PL_CL_GLOBAL  ? set_array(args, self, i)
                      : parameter->passing == PL_CL_LOCAL ? set_local(args, self, i, &local_bytes)
                      : parameter->scalar && parameter->lanes == 1 ? set_number(args, self, i)
                                                                   : set_bytes(args, self, i);
        pl_error error;
        if (pl_cl_check(code, "pass it", &error) != PL_OK)
            pl_raise(args, "%s: %s", push_name(args.L, self, i), error.message);
        lua_pop(args.L, 1);
    }
}

/* A number, or a list of up to three. Returns how many, and 0 if the option is absent. */
static cl_uint read_sizes(pl_args args, int call, const char *key, int64_t least, size_t *sizes) {
    const int64_t most = INT64_C(1) << 53;
    lua_State *L = args.L;
    int type = lua_getfield(L, call, key);
    lua_Unsigned count = type == LUA_TTABLE ? lua_rawlen(L, -1) : type != LUA_TNIL;
    if (type == LUA_TTABLE && (count < 1 || count > PL_CL_DIMENSIONS))
        pl_raise(args, "%s must have from 1 to 3 dimensions, got %I", key, (lua_Integer)count);
    for (cl_uint i = 0; i < count; i++) {
        if (type == LUA_TTABLE)
            lua_rawgeti(L, -1, i + 1);
        else
            lua_pushvalue(L, -1);
        sizes[i] = (size_t)pl_check_integer(args, -1, key, least, most);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return (cl_uint)count;
}

static void check_group(pl_args args, const pl_cl_own_kernel *self, const pl_cl_range *range) {
    double items = 1;
    for (cl_uint i = 0; i < range->dimensions; i++) {
        size_t most = self->device->limits.max_items[i];
        if (range->group[i] > most)
            pl_raise(args, "group must be at most %I in dimension %d", (lua_Integer)most,
                     (int)i + 1);
        if (range->size[i] % range->group[i] != 0)
            pl_raise(
                args,
                "range %I is no multiple of group %I: round it up, and let the kernel skip the "
                "items beyond its data",
                (lua_Integer)range->size[i], (lua_Integer)range->group[i]);
        items *= (double)range->group[i];
    }
    if (items > (double)self->needs.max_group)
        pl_raise(args, "a group of %s has at most %I items on this device, got %I", self->name,
                 (lua_Integer)self->needs.max_group, (lua_Integer)items);
}

/* OpenCL 1.2 wants the group that a kernel declares to be given again. */
static void take_required_group(pl_args args, const pl_cl_own_kernel *self, pl_cl_range *range) {
    const size_t *required = self->needs.group;
    for (cl_uint i = 0; i < PL_CL_DIMENSIONS; i++) {
        size_t given = i >= range->dimensions ? 1
                       : range->has_group     ? range->group[i]
                                              : required[i];
        if (given != required[i])
            pl_raise(args, "%s requires groups of %I x %I x %I", self->name,
                     (lua_Integer)required[0], (lua_Integer)required[1], (lua_Integer)required[2]);
        range->group[i] = given;
    }
    range->has_group = true;
}

void pl_cl_check_launch(pl_args args, int call, const pl_cl_own_kernel *self, pl_cl_range *range) {
    check_keys(args, call, self);
    *range = (pl_cl_range){0};
    range->dimensions = read_sizes(args, call, "range", 0, range->size);
    if (range->dimensions == 0)
        pl_raise(args, "range is required: the work-items, as n, {x, y} or {x, y, z}");
    cl_uint groups = read_sizes(args, call, "group", 1, range->group);
    cl_uint offsets = read_sizes(args, call, "offset", 0, range->offset);
    if ((groups != 0 && groups != range->dimensions) ||
        (offsets != 0 && offsets != range->dimensions))
        pl_raise(args, "group and offset must have as many dimensions as range");
    range->has_group = groups != 0;
    if (self->needs.group[0] != 0)
        take_required_group(args, self, range);
    if (range->has_group)
        check_group(args, self, range);
    for (cl_uint i = 0; i < range->dimensions; i++)
        range->is_empty |= range->size[i] == 0;
    set_arguments(args, call, self);
}
