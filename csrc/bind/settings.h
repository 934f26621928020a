/* The options that say what a kernel computes, whichever back end runs it. */
#ifndef PL_BIND_SETTINGS_H
#define PL_BIND_SETTINGS_H

#include "kernels/kernel.h"
#include "lua/args.h"

/* Reads the value at the top as the option `key`, which the kernel must list. */
void pl_read_setting(pl_args args, const char *key, pl_job *job);

/* Raises unless job->out has the planned layout and is no input. */
void pl_check_out(pl_args args, const pl_kernel *kernel, const pl_job *job, const pl_plan *plan);

#endif
