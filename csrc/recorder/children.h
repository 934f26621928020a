/* Waiting for children. A tool logs what each has used.
 *
 * In another process it matters for its waits for a processor. A shell that has started a command
 * only wakes to wait for it. However long that takes, it delays nothing if the command still runs.
 */
#ifndef PL_RECORDER_CHILDREN_H
#define PL_RECORDER_CHILDREN_H

#include <stdint.h>

void pl_watch_children(void);

/* The nanoseconds of this process's waits for a processor that delayed nothing. */
int64_t pl_harmless_waits(void);

#endif
