/* The methods that give views of an array. */
#include "bind/arrays/parts.h"

static int return_view(lua_State *L, pl_view elements) {
    pl_push_view(L, 1, elements);
    return 1;
}

static const pl_view *check_matrix(pl_args args) {
    const pl_view *self = pl_check_self(args);
    if (self->array.rank != 2)
        pl_raise(args, "this is a vector, not a matrix: reshape it first");
    return self;
}

static pl_range check_one(pl_args args, int index, const char *name, int64_t count) {
    int64_t position = pl_check_position(args, index, name, count);
    return (pl_range){position, position + 1};
}

static bool is_pair(lua_State *L, int index) {
    int entries = 0;
    if (!lua_istable(L, index))
        return false;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
        entries++;
    return entries == 2 && lua_rawlen(L, index) == 2;
}

/* From nil, which is all `count`, or from {first, last}. As in a `for`, last = first - 1 is none.
 */
static pl_range check_range(pl_args args, int index, const char *name, int64_t count) {
    lua_State *L = args.L;
    if (lua_isnil(L, index))
        return (pl_range){0, count};
    if (!is_pair(L, index))
        pl_raise_expected(args, index, name, "{first, last}");
    int64_t ends[2];
    for (int i = 0; i < 2; i++) {
        const char *end = lua_pushfstring(L, "the %s of %s", i == 0 ? "first" : "last", name);
        lua_rawgeti(L, index, i + 1);
        ends[i] = pl_check_integer(args, -1, end, INT64_MIN, INT64_MAX);
    }
    if (ends[0] < 1 || ends[1] > count || ends[1] < ends[0] - 1)
        pl_raise(args, "%s {%I, %I} must run upwards, within 1 to %I", name, (lua_Integer)ends[0],
                 (lua_Integer)ends[1], (lua_Integer)count);
    return (pl_range){ends[0] - 1, ends[1]};
}

static int view(lua_State *L) {
    pl_args args = {L, "array:view"};
    const pl_view *self = pl_check_self(args);
    const parlab_array *array = &self->array;
    if (lua_gettop(L) > 1 + array->rank && !lua_isnil(L, 2 + array->rank))
        pl_raise(args, array->rank == 1 ? "a vector takes one range, as in x:view{first, last}"
                                        : "a matrix takes two ranges: the rows and the columns");
    lua_settop(L, 3);
    if (array->rank == 1) {
        pl_range range = check_range(args, 2, "the range", array->cols);
        return return_view(L, pl_view_block(self, (pl_range){0, 1}, range));
    }
    bool is_row = lua_type(L, 2) == LUA_TNUMBER, is_column = lua_type(L, 3) == LUA_TNUMBER;
    pl_range rows = is_row ? check_one(args, 2, "row", array->rows)
                           : check_range(args, 2, "the rows", array->rows);
    pl_range cols = is_column ? check_one(args, 3, "column", array->cols)
                              : check_range(args, 3, "the columns", array->cols);
    pl_view block = pl_view_block(self, rows, cols);
    return return_view(L, is_row || is_column ? pl_view_as_vector(&block) : block);
}

static int return_line(pl_args args, const pl_view *matrix, const char *name) {
    pl_range row = check_one(args, 2, name, matrix->array.rows);
    pl_view block = pl_view_block(matrix, row, (pl_range){0, matrix->array.cols});
    return return_view(args.L, pl_view_as_vector(&block));
}

static int row(lua_State *L) {
    pl_args args = {L, "array:row"};
    return return_line(args, check_matrix(args), "row");
}

static int column(lua_State *L) {
    pl_args args = {L, "array:column"};
    pl_view transposed = pl_view_transpose(check_matrix(args));
    return return_line(args, &transposed, "column");
}

static int diagonal(lua_State *L) {
    return return_view(L, pl_view_diagonal(check_matrix((pl_args){L, "array:diagonal"})));
}

static int transpose(lua_State *L) {
    return return_view(L, pl_view_transpose(check_matrix((pl_args){L, "array:transpose"})));
}

static bool is_line(const parlab_array *array) {
    return array->rows == 1 || array->cols == 1;
}

static int reshape(lua_State *L) {
    pl_args args = {L, "array:reshape"};
    const pl_view *self = pl_check_self(args);
    if (!lua_isnoneornil(L, 3))
        pl_raise(args, "the shape is one argument: n or {rows, cols}");
    parlab_array layout = pl_check_shape(args, 2, self->array.dtype);
    char old[PL_LAYOUT_TEXT], new[PL_LAYOUT_TEXT];
    if (layout.length != self->array.length)
        pl_raise(args, "an %s has not as many elements as an %s",
                 pl_describe_layout(&self->array, old), pl_describe_layout(&layout, new));
    layout.data = self->array.data;
    if (pl_is_contiguous(self))
        return return_view(L, pl_whole_view(layout));
    if (!is_line(&self->array) || !is_line(&layout))
        pl_raise(args, "this view is not contiguous: reshape a copy of it");
    pl_view line = pl_view_as_vector(self);
    line.array.rank = layout.rank;
    return return_view(L, layout.rows == 1 ? line : pl_view_transpose(&line));
}

static int overlaps(lua_State *L) {
    pl_args args = {L, "array:overlaps"};
    const pl_view *self = pl_check_self(args);
    lua_pushboolean(L, pl_views_overlap(self, pl_check_view(args, 2, "other")));
    return 1;
}

const luaL_Reg pl_view_methods[] = {
    {"view", view},           {"row", row},         {"column", column},     {"diagonal", diagonal},
    {"transpose", transpose}, {"reshape", reshape}, {"overlaps", overlaps}, {NULL, NULL},
};
