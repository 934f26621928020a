/* Most of what workers fetch is the standard library as Lua made it. They keep such fields from one
 * call to the next. The caller lists them, and looks before each call whether any has changed. */
#ifndef PL_BIND_PARALLEL_LASTING_H
#define PL_BIND_PARALLEL_LASTING_H

#include <stdbool.h>
#include <stdint.h>

#include <lua.h>

/* A number that changes whenever the workers have to forget them. `paths` is the stack index of
 * what pl_push_module_path knows, which is new when any module is. */
int64_t pl_check_lasting_fields(lua_State *L, int paths);

/* Whether the list has the field of the table at this index. It neither allocates nor raises. */
bool pl_is_lasting_field(lua_State *L, int table, const char *key);

bool pl_has_room_for_lasting_field(lua_State *L);
void pl_add_lasting_field(lua_State *L, int table, const char *key);

#endif
