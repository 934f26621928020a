/* From the arguments of a kernel to a job that is ready to run. */
#ifndef PL_BIND_JOB_H
#define PL_BIND_JOB_H

#include "kernels/kernel.h"
#include "lua/args.h"
#include "lua/interrupt.h"

/* Its parts point at each other, and at values on the Lua stack. */
typedef struct pl_call {
    const pl_kernel *kernel;
    const pl_variant *variant;
    pl_job job;
    pl_plan plan;
    pl_team team;
    pl_watch watch;
    bool is_partitioned;
    int out, profile; /* stack indices of the result and of the option; 0 where there is none */
    /* NULL, or what fills the profile at the top in place of the team. */
    void (*set_profile)(lua_State *L, const struct pl_call *call, double seconds);
    /* NULL, unless the result lies on a device. Any thread may call it. */
    pl_status (*download_out)(const struct pl_call *call, parlab_array *into, pl_error *error);
} pl_call;

/* The kernel whose number (see bind/workloads.h) is at `index`. */
const pl_kernel *pl_check_kernel(lua_State *L, int index);

/* Reads the inputs from stack index `first` on, and the options after them. */
void pl_check_call(pl_args args, const pl_kernel *kernel, int first, pl_call *call);

/* Sets flops, bytes and written in the table at the top. */
void pl_set_work(lua_State *L, pl_work work);

/* Returns nil and the message for a failure of the system, and raises any other. */
int pl_report_failure(pl_args args, pl_status status, const pl_error *error);

#endif
