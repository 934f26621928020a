/* Where a state holds data between calls, a call may leave one of its copies in that data. The
 * caller's value may have changed by the next call, so the copy's use is then an error. */
#ifndef PL_WORKERS_EXPIRY_H
#define PL_WORKERS_EXPIRY_H

#include <lua.h>

/* Lists the table, the function or the shared array at the top, which came with the job. */
void pl_note_copy(lua_State *L);

/* As the next call begins: makes those tables and arrays refuse their use, and so too every
 * function that has a variable of those functions. It leaves the collector generational. */
void pl_expire_copies(lua_State *L);

#endif
