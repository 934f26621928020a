/* What the files of this folder give to module.c. */
#ifndef PL_BIND_ARRAYS_PARTS_H
#define PL_BIND_ARRAYS_PARTS_H

#include "lua/array.h"

extern const luaL_Reg pl_element_methods[], pl_view_methods[];

int pl_range_array(lua_State *L); /* pl.range */
int pl_print_array(lua_State *L); /* __tostring */

/* Registers the operators and their methods. */
void pl_add_arithmetic(lua_State *L);

/* Pushes an array of the list of numbers or of rows at the positive `index`. */
parlab_array *pl_push_from_table(pl_args args, int index, const char *name, parlab_dtype dtype);

/* Between arrays of one shape, which may overlap and differ in type. It may push values. */
void pl_assign(pl_args args, const pl_view *from, const pl_view *to);

#endif
