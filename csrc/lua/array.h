/* Arrays as Lua values. Each is a userdata that starts with a pl_view. Its elements lie in it, so
 * that the collector sees their size; or in its parent, if it is a view; or they are borrowed.
 *
 * Only contiguous arrays have PARLAB_ARRAY_METATABLE, so C code that knows nothing of strides
 * cannot misread the others. Lua code sees no difference. */
#ifndef PL_LUA_ARRAY_H
#define PL_LUA_ARRAY_H

#include "base/view.h"
#include "lua/args.h"

/* For code that follows strides. The first returns NULL for what is no array; it needs two free
 * slots. */
pl_view *pl_test_view(lua_State *L, int index);
pl_view *pl_check_view(pl_args args, int index, const char *name);

/* For code that does not. The first refuses a view with gaps. The second is for reading only: it
 * replaces such a view on the stack by a copy. */
parlab_array *pl_check_array(pl_args args, int index, const char *name);
const parlab_array *pl_check_elements(pl_args args, int index, const char *name);

/* The first argument of a method. */
pl_view *pl_check_self(pl_args args);

/* From the shape at `index`, which is n or {rows, cols}. */
parlab_array pl_check_shape(pl_args args, int index, parlab_dtype dtype);

/* From a shape and a dtype, which are the first two arguments. */
parlab_array pl_check_layout(pl_args args);

/* Pushes a new array of this layout, whose elements are not yet set. */
parlab_array *pl_push_array(pl_args args, parlab_array layout);

/* The same in the userdata at `room`, which has PARLAB_ALIGNMENT bytes to spare. */
parlab_array *pl_push_array_in(lua_State *L, int room, parlab_array layout);

/* Pushes a new contiguous array with the same elements. */
parlab_array *pl_push_copy(pl_args args, const pl_view *view);

/* Pushes a view of some of the elements of the array at `parent`, which it keeps alive. */
pl_view *pl_push_view(lua_State *L, int parent, pl_view elements);

/* Pushes an array whose elements are a host's or another state's. Its first user value may keep
 * them alive. */
parlab_array *pl_push_borrowed(lua_State *L, pl_view elements);

/* Whether the array at `index` is such a one, or a view of one. */
bool pl_is_borrowed(lua_State *L, int index);

/* Leaves the array at `index` and all its views without elements, so that no use of them reaches
 * those. It needs three free slots, and neither allocates nor raises. */
void pl_detach_array(lua_State *L, int index);

/* Gives a detached array and its views another metatable. Both indices are positive. */
void pl_retire_array(lua_State *L, int index, int metatable);

/* Pushes n or {rows, cols}. Returns 1. */
int pl_push_shape(lua_State *L, const parlab_array *array);

/* Pushes the element that is number `at`, from 0. */
void pl_push_element(lua_State *L, const pl_view *view, int64_t at);

/* Stores the Lua value at `index` as element `at` (from 0), if the element type can hold it. */
bool pl_store_element(lua_State *L, int index, parlab_array *array, int64_t at);

/* Says that the value at `index`, known as `name`, is no element of this type. */
_Noreturn void pl_raise_element(pl_args args, int index, const char *name, parlab_dtype dtype);

/* The value at `index` as a position from 0, if it is one from 1 to `count`. */
int64_t pl_check_position(pl_args args, int index, const char *name, int64_t count);

/* Pushes the table of their methods, to which the bindings and Lua code add theirs. */
void pl_push_array_methods(lua_State *L);

/* Pops a function, and makes it a metamethod of all arrays. */
void pl_set_array_metamethod(lua_State *L, const char *event);

/* Registers the metatables. It may be called again. */
void pl_register_array_type(lua_State *L);

#endif
