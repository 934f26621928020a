/* The machine as the program sees it: p processors, and a monotonic clock in virtual time. */
#ifndef PL_TRACE_PROCESSORS_H
#define PL_TRACE_PROCESSORS_H

#include "trace/kernel.h"

long pl_serve_affinity(const pl_call *call);

#endif
