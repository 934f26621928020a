/* The driver that runs kernels on a team of threads. */
#ifndef PL_BIND_THREADS_H
#define PL_BIND_THREADS_H

#include "lua/call.h"

extern const pl_driver pl_threads_driver;

#endif
