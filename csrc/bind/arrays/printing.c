/* How an array prints. */
#include <stdio.h>

#include "base/text.h"
#include "bind/arrays/parts.h"

/* Of more than 2 * SHOWN rows or columns, only that many at each end are printed. */
enum { SHOWN = 4 };

static int64_t next_shown(int64_t position, int64_t count) {
    return position + 1 == SHOWN && count > (int64_t)2 * SHOWN ? count - SHOWN : position + 1;
}

/* Right-aligned in `width` characters. Returns its length. */
static int format_element(char number[PL_NUMBER_TEXT], int width, const pl_view *view, int64_t at) {
    pl_scalar value = pl_array_get(&view->array, pl_view_offset(view, at));
    locale_t host_locale = pl_enter_c_locale();
    int written = pl_dtype_is_float(view->array.dtype)
                      ? snprintf(number, PL_NUMBER_TEXT, "%*.6g", width, value.real)
                      : snprintf(number, PL_NUMBER_TEXT, "%*lld", width, (long long)value.integer);
    pl_leave_c_locale(host_locale);
    return written;
}

static int column_width(const pl_view *view, int64_t col) {
    char number[PL_NUMBER_TEXT];
    int width = 0;
    for (int64_t row = 0; row < view->array.rows; row = next_shown(row, view->array.rows))
        width = format_element(number, width, view, row * view->array.cols + col);
    return width;
}

static void add_row(luaL_Buffer *text, const pl_view *view, int64_t row) {
    char number[PL_NUMBER_TEXT];
    luaL_addchar(text, '{');
    for (int64_t col = 0, last = -1; col < view->array.cols;
         col = next_shown(col, view->array.cols)) {
        luaL_addstring(text, col == 0 ? "" : col == last + 1 ? ", " : ", ..., ");
        format_element(number, column_width(view, col), view, row * view->array.cols + col);
        luaL_addstring(text, number);
        last = col;
    }
    luaL_addchar(text, '}');
}

int pl_print_array(lua_State *L) {
    const pl_view *view = lua_touserdata(L, 1);
    char layout[PL_LAYOUT_TEXT];
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    luaL_addstring(&text, pl_describe_layout(&view->array, layout));
    for (int64_t row = 0, last = -1; row < view->array.rows;
         row = next_shown(row, view->array.rows)) {
        luaL_addstring(&text, view->array.rank == 1 ? " "
                              : row == last + 1     ? "\n  "
                                                    : "\n  ...\n  ");
        add_row(&text, view, row);
        last = row;
    }
    luaL_pushresult(&text);
    return 1;
}
