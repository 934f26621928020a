/* Where a thread is, as addresses in files. These take no lock of libc's and allocate nothing. */
#ifndef PL_TRACE_STACKS_H
#define PL_TRACE_STACKS_H

#include "trace/events.h"

/* Without the tracer's own frames. */
void pl_capture_stack(pl_stack *stack);

/* Adds the start of a function as the outermost frame. */
void pl_append_function(pl_stack *stack, const void *function);

#endif
