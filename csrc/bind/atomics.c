/* pl.parallel.atomic. */
#include "base/atomics.h"
#include "bind/modules.h"
#include "lua/array.h"
#include "lua/results.h"

static const char *const names[PL_ATOMIC_COUNT] = {"get", "set", "add",
                                                   "min", "max", "compare_and_set"};

static pl_scalar check_element(pl_args args, int index, const char *name, parlab_dtype dtype) {
    pl_scalar room;
    parlab_array one = {&room, 1, 1, 1, 1, dtype};
    if (!pl_store_element(args.L, index, &one, 0))
        pl_raise_element(args, index, name, dtype);
    return pl_array_get(&one, 0);
}

/* The upvalues are the change and its name. */
static int update(lua_State *L) {
    pl_args args = {L, lua_tostring(L, lua_upvalueindex(2))};
    pl_atomic change = (pl_atomic)lua_tointeger(L, lua_upvalueindex(1));
    pl_view *view = pl_check_view(args, 1, "array");
    parlab_array *array = &view->array;
    int64_t index = pl_view_offset(view, pl_check_integer(args, 2, "index", 1, array->length) - 1);
    bool compares = change == PL_ATOMIC_COMPARE_AND_SET, is_float = pl_dtype_is_float(array->dtype);
    pl_scalar value = {0}, expected = {0};
    if (compares)
        expected = check_element(args, 3, "expected", array->dtype);
    if (change != PL_ATOMIC_GET) /* an amount may be negative, even for u8 */
        value = check_element(args, 3 + compares, "value",
                              change == PL_ATOMIC_ADD && !is_float ? PARLAB_I64 : array->dtype);
    pl_scalar old = pl_update_atomically(array, index, change, value, expected);
    if (compares)
        lua_pushboolean(L, is_float ? old.real == expected.real : old.bits == expected.bits);
    pl_push_scalar(L, array->dtype, old);
    return 1 + compares;
}

void pl_open_atomics(lua_State *L) {
    lua_newtable(L);
    for (int change = 0; change < PL_ATOMIC_COUNT; change++) {
        lua_pushinteger(L, change);
        lua_pushfstring(L, "pl.parallel.atomic.%s", names[change]);
        lua_pushcclosure(L, update, 2);
        lua_setfield(L, -2, names[change]);
    }
}
