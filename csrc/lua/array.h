/* Arrays as Lua values. The elements lie inside the userdata, so the collector sees their size. */
#ifndef PL_LUA_ARRAY_H
#define PL_LUA_ARRAY_H

#include "lua/args.h"
#include "parlab.h"

parlab_array *pl_check_array(pl_args args, int index, const char *name);

/* From a shape and a dtype, which are the first two arguments. */
parlab_array pl_check_layout(pl_args args);

/* Pushes a new array of this layout, whose elements are not yet set. */
parlab_array *pl_push_array(pl_args args, parlab_array layout);

/* Pushes an array whose elements lie elsewhere. Its user value may keep them alive. */
parlab_array *pl_push_view(lua_State *L, parlab_array elements);

/* Leaves the array without elements, so that no use of it reaches them. */
void pl_detach_array(parlab_array *array);

/* Pushes n or {rows, cols}. Returns 1. */
int pl_push_shape(lua_State *L, const parlab_array *array);

/* Stores the Lua value at `index` as element `at` (from 0), if the element type can hold it. */
bool pl_store_element(lua_State *L, int index, parlab_array *array, int64_t at);

/* Says that the value at `index`, known as `name`, is no element of this type. */
_Noreturn void pl_raise_element(pl_args args, int index, const char *name, parlab_dtype dtype);

/* Pushes the table of their methods, to which Lua code adds those that it has. */
void pl_push_array_methods(lua_State *L);

/* Registers the metatable. It may be called again. */
void pl_register_array_type(lua_State *L);

#endif
