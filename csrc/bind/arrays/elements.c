/* The methods that read and write an array's elements. */
#include "bind/arrays/parts.h"

static int64_t check_cell(pl_args args, const parlab_array *array) {
    if (array->rank != 2)
        pl_raise(args, "this is a vector: index it with a[i]");
    int64_t row = pl_check_position(args, 2, "row", array->rows);
    return row * array->cols + pl_check_position(args, 3, "column", array->cols);
}

static int get(lua_State *L) {
    pl_args args = {L, "array:get"};
    const pl_view *self = pl_check_self(args);
    pl_push_element(L, self, check_cell(args, &self->array));
    return 1;
}

static int set(lua_State *L) {
    pl_args args = {L, "array:set"};
    pl_view *self = pl_check_self(args);
    if (!pl_store_element(L, 4, &self->array, pl_view_offset(self, check_cell(args, &self->array))))
        pl_raise_element(args, 4, "the value", self->array.dtype);
    return 0;
}

/* Pushes a contiguous copy in this type. */
static const parlab_array *push_converted(pl_args args, const pl_view *from, parlab_dtype dtype) {
    if (dtype == from->array.dtype)
        return pl_push_copy(args, from);
    const parlab_array *source = pl_is_contiguous(from) ? &from->array : pl_push_copy(args, from);
    parlab_array layout = *source;
    layout.dtype = dtype;
    parlab_array *converted = pl_push_array(args, layout);
    int64_t refused = pl_array_convert(source, converted);
    if (refused >= 0) {
        const char *name = lua_pushfstring(args.L, "element %I", (lua_Integer)refused + 1);
        pl_push_element(args.L, from, refused);
        pl_raise_element(args, -1, name, dtype);
    }
    return converted;
}

static int copy(lua_State *L) {
    pl_args args = {L, "array:copy"};
    const pl_view *self = pl_check_self(args);
    parlab_dtype dtype = self->array.dtype;
    if (!lua_isnoneornil(L, 2))
        dtype = (parlab_dtype)pl_check_choice(args, 2, "dtype", pl_dtype_names);
    push_converted(args, self, dtype);
    return 1;
}

static int fill_with(pl_args args, const pl_view *self) {
    pl_scalar element;
    pl_view repeated = {self->array, 0, 0};
    repeated.array.data = &element;
    if (!pl_store_element(args.L, 2, &repeated.array, 0))
        pl_raise_element(args, 2, "the value", self->array.dtype);
    pl_view_copy(&repeated, self);
    lua_settop(args.L, 1);
    return 1;
}

static int fill(lua_State *L) {
    pl_args args = {L, "array:fill"};
    return fill_with(args, pl_check_self(args));
}

/* A conversion is made aside, so that a value which does not fit leaves the target unchanged. */
void pl_assign(pl_args args, const pl_view *from, const pl_view *to) {
    if (from->array.dtype != to->array.dtype || pl_views_overlap(from, to))
        pl_view_scatter(push_converted(args, from, to->array.dtype)->data, to);
    else
        pl_view_copy(from, to);
}

static int assign(lua_State *L) {
    pl_args args = {L, "array:assign"};
    const pl_view *self = pl_check_self(args);
    if (lua_type(L, 2) == LUA_TNUMBER)
        return fill_with(args, self);
    if (lua_istable(L, 2)) {
        pl_push_from_table(args, 2, "source", self->array.dtype);
        lua_replace(L, 2);
    }
    const pl_view *source = pl_test_view(L, 2);
    char wanted[PL_LAYOUT_TEXT], given[PL_LAYOUT_TEXT];
    if (source == NULL)
        pl_raise_expected(args, 2, "source", "an array, a list or a number");
    if (!pl_same_shape(&source->array, &self->array))
        pl_raise(args, "cannot assign an %s to an %s: their shapes differ",
                 pl_describe_layout(&source->array, given),
                 pl_describe_layout(&self->array, wanted));
    pl_assign(args, source, self);
    lua_settop(L, 1);
    return 1;
}

static void push_row(lua_State *L, const pl_view *view, int64_t row) {
    int64_t cols = view->array.cols;
    lua_createtable(L, (int)cols, 0);
    for (int64_t col = 0; col < cols; col++) {
        pl_push_element(L, view, row * cols + col);
        lua_rawseti(L, -2, col + 1);
    }
}

static int to_table(lua_State *L) {
    enum { BYTES_PER_VALUE = 16, BYTES_PER_TABLE = 80 };
    pl_args args = {L, "array:totable"};
    const pl_view *self = pl_check_self(args);
    const parlab_array *array = &self->array;
    pl_require_memory(
        args, (double)array->rows * (BYTES_PER_TABLE + (double)array->cols * BYTES_PER_VALUE),
        "the table");
    if (array->rows > INT_MAX || (array->rows > 0 && array->cols > INT_MAX))
        pl_raise(args, "a Lua table cannot hold this many elements");
    if (array->rank == 1) {
        push_row(L, self, 0);
        return 1;
    }
    lua_createtable(L, (int)array->rows, 0);
    for (int64_t row = 0; row < array->rows; row++) {
        push_row(L, self, row);
        lua_rawseti(L, -2, row + 1);
    }
    return 1;
}

static int to_bytes(lua_State *L) {
    pl_args args = {L, "array:tostring"};
    pl_check_self(args);
    const parlab_array *array = pl_check_elements(args, 1, "the array");
    pl_require_memory(args, (double)pl_array_bytes(array), "the string");
    lua_pushlstring(L, array->data, pl_array_bytes(array));
    return 1;
}

const luaL_Reg pl_element_methods[] = {
    {"get", get},       {"set", set},          {"copy", copy},         {"fill", fill},
    {"assign", assign}, {"totable", to_table}, {"tostring", to_bytes}, {NULL, NULL},
};
