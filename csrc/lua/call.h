/* A call of a kernel from Lua, on any back end. kernels/backend.h says what a back end is.
 *
 *     pl_prepare_call     reads the options, and has the driver read the inputs
 *     driver->run         any number of times, on any thread
 *     driver->profile     if the times are wanted
 *
 * pl.kernels, the trials of a study and the tasks of a graph all take these steps. */
#ifndef PL_LUA_CALL_H
#define PL_LUA_CALL_H

#include "kernels/backend.h"
#include "lua/args.h"
#include "lua/interrupt.h"

#define PL_GRID_METATABLE "parlab.grid" /* of a userdata that is a pl_grid */
#define PL_DEVICE_ARRAY_METATABLE "parlab.device_array"

/* Its parts point at each other, and at values on the Lua stack. */
typedef struct {
    const struct pl_driver *driver;
    pl_job job;
    pl_plan plan;
    pl_team team;
    pl_watch watch;
    int out, profile; /* stack indices of the result and of the option; 0 where there is none */
    /* NULL, unless the result lies outside the host's memory. Any thread may call it. */
    pl_status (*download)(const pl_job *job, parlab_array *into, pl_error *error);
} pl_call;

typedef struct pl_driver {
    const pl_kernel_backend *backend;

    /* Reads the inputs from stack index `first` on, plans the job, and finds room for its result.
     * `settings` has the values of the back end's options. What the call needs stays on the stack.
     * It raises for a misuse, and returns a failure of the outside world. */
    pl_status (*prepare)(pl_args args, int first, const pl_setting *settings, pl_call *call,
                         pl_error *error);

    pl_job_runner *run;

    /* Fills the table at the top, for the mean of so many runs that took `seconds` in all. */
    void (*profile)(lua_State *L, const pl_call *call, double seconds, double runs);
} pl_driver;

static inline int pl_options_index(const pl_kernel *kernel, int first) {
    return first + pl_count_arguments(kernel);
}

pl_status pl_prepare_call(pl_args args, const pl_driver *driver, const pl_kernel *kernel, int first,
                          pl_call *call, pl_error *error);

/* The one reader of options. It sets job->options and `settings` from the table or nil at the
 * positive `index`. Objects are left on the stack. */
void pl_read_options(pl_args args, int index, const pl_kernel_backend *backend, pl_job *job,
                     pl_setting settings[PL_MOST_BACKEND_OPTIONS]);

/* Reads the value at the top, which it may replace by what the result points into. */
pl_setting pl_read_option(pl_args args, const pl_option *option);

/* For drivers. Each raises if what it checks is wrong. */
parlab_array *pl_check_operand(pl_args args, int index, const char *name, const pl_view **strided);
void pl_plan_call(pl_args args, pl_call *call);
void pl_check_out(pl_args args, pl_call *call);        /* of the planned layout, and no input */
int pl_check_profile(pl_args args, pl_setting option); /* returns its index, or 0 */

/* Pushes a flag, a choice or a number as Lua has it. */
void pl_push_setting(lua_State *L, const pl_option *option, pl_setting value);

/* Sets flops, bytes and written in the table at the top. */
void pl_set_work(lua_State *L, pl_work work);

/* Returns nil and the message for a failure of the system, and raises any other. */
int pl_report_failure(pl_args args, pl_status status, const pl_error *error);

#endif
