/* Timed runs of commands, for pl.measure and for tasks. */
#ifndef PL_BIND_PROCESS_H
#define PL_BIND_PROCESS_H

#include "lua/args.h"
#include "measure/process.h"

/* From the words at stack index `first`, the list of NAME=VALUE after them, and then { confine,
 * timeout, capture, whole_tree, pass_streams, output_to_errors }. It points into those and into
 * what it pushes, and has no stop yet. */
pl_command pl_check_command(pl_args args, int first, size_t error_bytes);

void pl_push_waits(lua_State *L, pl_waits waits);
void pl_push_outcome(lua_State *L, const pl_command *command, const pl_outcome *outcome);

#endif
