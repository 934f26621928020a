/* pl.range. Element i is first + i * step, so rounding errors do not add up. */
#include <float.h>
#include <math.h>

#include "bind/arrays/parts.h"

enum { FIRST = 1, LAST, STEP, DTYPE };

static int64_t count_integers(int64_t first, int64_t last, int64_t step) {
    if (step > 0 ? last < first : last > first)
        return 0;
    uint64_t steps = step > 0 ? ((uint64_t)last - (uint64_t)first) / (uint64_t)step
                              : ((uint64_t)first - (uint64_t)last) / -(uint64_t)step;
    return steps < INT64_MAX ? (int64_t)steps + 1 : INT64_MAX;
}

/* A `last` that is missed only by rounding counts: from 0 to 0.3 by 0.1 are four numbers. */
static int64_t count_reals(double first, double last, double step) {
    double slack = 4 * DBL_EPSILON * fmax(fabs(first), fabs(last)) / fabs(step);
    double count = floor(last / step - first / step + fmin(slack, 0.25)) + 1;
    return count < 0x1p62 ? (int64_t)fmax(count, 0) : INT64_MAX;
}

static _Noreturn void raise_misfit(pl_args args, int64_t at, parlab_dtype dtype) {
    pl_raise_element(args, -2, lua_pushfstring(args.L, "element %I", (lua_Integer)at + 1), dtype);
}

static void push_integers(pl_args args, parlab_dtype dtype) {
    lua_State *L = args.L;
    int64_t first = lua_tointeger(L, FIRST), step = lua_tointeger(L, STEP);
    lua_Integer last = lua_tointeger(L, LAST);
    double limit = step > 0 ? floor(lua_tonumber(L, LAST)) : ceil(lua_tonumber(L, LAST));
    if (!lua_isinteger(L, LAST))
        last = fabs(limit) < 0x1p63 ? (int64_t)limit : limit > 0 ? INT64_MAX : INT64_MIN;
    int64_t count = count_integers(first, last, step);
    parlab_array *array = pl_push_array(args, pl_vector_layout(dtype, count));
    for (int64_t i = 0; i < count; i++) {
        int64_t value = (int64_t)((uint64_t)first + (uint64_t)i * (uint64_t)step);
        if (!pl_array_set_integer(array, i, value)) {
            lua_pushinteger(L, value);
            raise_misfit(args, i, dtype);
        }
    }
}

static void push_reals(pl_args args, double first, double last, double step, parlab_dtype dtype) {
    int64_t count = count_reals(first, last, step);
    parlab_array *array = pl_push_array(args, pl_vector_layout(dtype, count));
    for (int64_t i = 0; i < count; i++) {
        double value = first + (double)i * step;
        value = step > 0 ? fmin(value, last) : fmax(value, last);
        if (!pl_array_set_real(array, i, value)) {
            lua_pushnumber(args.L, value);
            raise_misfit(args, i, dtype);
        }
    }
}

int pl_range_array(lua_State *L) {
    pl_args args = {L, "pl.range"};
    lua_settop(L, DTYPE);
    if (lua_isnil(L, STEP)) {
        lua_pushinteger(L, 1);
        lua_replace(L, STEP);
    }
    double first = pl_check_number(args, FIRST, "first", PL_FINITE);
    double last = pl_check_number(args, LAST, "last", PL_FINITE);
    double step = pl_check_number(args, STEP, "step", PL_FINITE);
    if (step == 0)
        pl_raise(args, "step must not be 0");
    bool is_whole = lua_isinteger(L, FIRST) && lua_isinteger(L, STEP);
    parlab_dtype dtype = is_whole ? PARLAB_I64 : PARLAB_F64;
    if (!lua_isnil(L, DTYPE))
        dtype = (parlab_dtype)pl_check_choice(args, DTYPE, "dtype", pl_dtype_names);
    if (is_whole)
        push_integers(args, dtype);
    else
        push_reals(args, first, last, step, dtype);
    return 1;
}
