/* What make and ninja tell: their start, each command that they start and collect, and their end.
 * In any other program these do nothing. */
#ifndef PL_RECORDER_TOOL_H
#define PL_RECORDER_TOOL_H

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

bool pl_is_tool(void);
void pl_log_reaping(pid_t child, const struct rusage *usage);
void pl_log_tool_start(int count, char **arguments);
void pl_log_tool_end(int status);

#endif
