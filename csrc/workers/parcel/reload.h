/* What a module holds and cannot be copied, such as a compiled regex. The worker loads that module
 * itself, and writes the caller's state over the result. A userdata is kept if the caller has an
 * equal one in the same place. Anything else gives way to a stand-in, whose use is an error. */
#ifndef PL_BIND_PARCEL_RELOAD_H
#define PL_BIND_PARCEL_RELOAD_H

#include "workers/parcel/parcel.h"

/* The byte with which a new userdata is filled while a worker loads a module. */
enum { PL_UNWRITTEN = 0xA5 };

/* Whether loading its module again may give an equal of the value. */
bool pl_may_have_equal(lua_State *L, int index);

/* Whether the value is a metatable that C code has registered. It is left as that code made it. */
bool pl_is_c_class(lua_State *L, int index);

/* Each must come before the objects are unpacked: those of the job, and of its supplements. */
void pl_reload_modules(pl_unpacker *job);
void pl_reload_late_modules(pl_unpacker *job);

/* Replaces the message at the top by a value that raises it. */
void pl_make_stand_in(lua_State *L, bool is_function);
bool pl_is_stand_in(lua_State *L, int index);

#endif
