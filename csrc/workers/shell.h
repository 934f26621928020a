/* os.execute and io.popen for workers: Ctrl-C ends the call, and the commands with it. Those stay
 * in this process's group, as with system(), so they can use the terminal. Unlike system(),
 * starting one leaves SIGINT as it is. */
#ifndef PL_WORKERS_SHELL_H
#define PL_WORKERS_SHELL_H

#include "workers/state.h"

int pl_execute_in_worker(lua_State *L);
int pl_popen_in_worker(lua_State *L);

/* From any thread, again and again: asks each child and its descendants to end, and in the end
 * kills them. Returns whether it has to be called again. */
bool pl_end_children(struct pl_child *const *list);

#endif
