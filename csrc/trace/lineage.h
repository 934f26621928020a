/* Threads and processes that begin and end. A child starts at its parent's clock. */
#ifndef PL_TRACE_LINEAGE_H
#define PL_TRACE_LINEAGE_H

#include "trace/kernel.h"
#include "trace/self.h"

/* Makes the calling thread that of the slot, and waits for its turn. */
void pl_adopt_slot(pl_slot *slot);

/* Of the calling process. The board must be locked. */
void pl_remove_other_threads(const pl_slot *survivor);

long pl_serve_clone(const pl_call *original, const ucontext_t *context);
long pl_serve_exec(const pl_call *call, const ucontext_t *context);
long pl_serve_exit(const pl_call *call);

/* Takes the tracer's two variables out of the environment. pl_serve_exec puts them back. */
void pl_hide_variables(char **environment);

#endif
