/* Where a thread is, as addresses in files. These take no lock of libc's and allocate nothing. */
#ifndef PL_TRACE_STACKS_H
#define PL_TRACE_STACKS_H

#include "trace/events.h"

/* Without the tracer's own frames. */
void pl_capture_stack(pl_stack *stack);

/* Adds the body of the OpenMP region that the thread is in, if any, as the outermost frame. */
void pl_append_region(pl_stack *stack);

#endif
