#include "lua/call.h"

#include <string.h>

#include "kernels/staging.h"
#include "lua/array.h"
#include "lua/results.h"
#include "lua/team.h"

/* A scheme's name, or a partition from pl.partition.grid, whose userdata takes its place. */
static pl_setting read_partition(pl_args args, const char *name) {
    pl_setting value = {.partition.is_given = true};
    if (!lua_istable(args.L, -1)) {
        value.partition.scheme =
            (pl_grid_scheme)pl_check_choice(args, -1, name, pl_grid_scheme_names);
        return value;
    }
    lua_getfield(args.L, -1, "handle");
    value.partition.grid = luaL_testudata(args.L, -1, PL_GRID_METATABLE);
    if (value.partition.grid == NULL)
        pl_raise_expected(args, -2, name, "a scheme's name or a pl.partition.grid");
    lua_replace(args.L, -2);
    return value;
}

pl_setting pl_read_option(pl_args args, const pl_option *option) {
    const char *name = option->name;
    switch (option->type) {
    case PL_OPTION_FLAG:
        return (pl_setting){pl_check_flag(args, -1, name)};
    case PL_OPTION_CHOICE:
        return (pl_setting){pl_check_choice(args, -1, name, option->choices)};
    case PL_OPTION_INTEGER:
        return (pl_setting){pl_check_integer(args, -1, name, option->least, option->most)};
    case PL_OPTION_COUNT:
        return (pl_setting){(int64_t)pl_check_number(
            args, -1, name, option->least == 0 ? PL_COUNT_FROM_0 : PL_COUNT_FROM_1)};
    case PL_OPTION_NUMBER:
        return (pl_setting){.real = pl_check_number(args, -1, name, PL_FINITE)};
    case PL_OPTION_FRACTION:
        return (pl_setting){.real = pl_check_number(args, -1, name, PL_FRACTION)};
    case PL_OPTION_PARTITION:
        return read_partition(args, name);
    default:
        return (pl_setting){lua_gettop(args.L)};
    }
}

void pl_push_setting(lua_State *L, const pl_option *option, pl_setting value) {
    if (option->type == PL_OPTION_FLAG)
        lua_pushboolean(L, value.integer != 0);
    else if (option->type == PL_OPTION_CHOICE)
        lua_pushstring(L, option->choices[value.integer]);
    else if (option->type == PL_OPTION_NUMBER || option->type == PL_OPTION_FRACTION)
        lua_pushnumber(L, value.real);
    else
        lua_pushinteger(L, value.integer);
}

static inline int find_option(const char *key, const pl_option *list) {
    for (int i = 0; list[i].name != NULL; i++)
        if (list[i].name[0] == key[0] && strcmp(list[i].name, key) == 0)
            return i;
    return -1;
}

/* Takes a key and its value at the top, and leaves the key there. An object stays below it. */
static inline pl_setting take_value(pl_args args, const pl_option *option) {
    pl_setting value = pl_read_option(args, option);
    if (option->type == PL_OPTION_OBJECT || option->type == PL_OPTION_PARTITION) {
        luaL_checkstack(args.L, LUA_MINSTACK, NULL);
        lua_pushvalue(args.L, -2);
    } else {
        lua_pop(args.L, 1);
    }
    return value;
}

static _Noreturn void raise_unknown_option(pl_args args, int index,
                                           const pl_kernel_backend *backend,
                                           const pl_kernel *kernel) {
    const pl_option *options[PL_MOST_OPTIONS + 1];
    const char *names[PL_MOST_OPTIONS + 1] = {0};
    pl_list_options(backend, kernel, options);
    for (int i = 0; options[i] != NULL; i++)
        names[i] = options[i]->name;
    pl_check_options(args, index, names);
    pl_raise(args, "unknown option");
}

/* One walk over the keys that are there: a call must cost little beside starting its team. */
void pl_read_options(pl_args args, int index, const pl_kernel_backend *backend, pl_job *job,
                     pl_setting settings[PL_MOST_BACKEND_OPTIONS]) {
    lua_State *L = args.L;
    const pl_kernel *kernel = job->kernel;
#pragma GCC unroll 16
    for (int i = 0; i < PL_MOST_BACKEND_OPTIONS; i++)
        settings[i] = backend->options[i].fallback;
    int type = lua_type(L, index);
    if (type == LUA_TNONE || type == LUA_TNIL)
        return;
    if (type != LUA_TTABLE)
        pl_raise_expected(args, index, "options", "a table");
    for (lua_pushnil(L); lua_next(L, index);) {
        const char *key = lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : "";
        const pl_option *list = backend->options;
        pl_setting *values = settings;
        int found = find_option(key, list);
        if (found < 0) {
            list = kernel->options;
            values = job->options;
            found = find_option(key, list);
        }
        if (found < 0 || !pl_has_option(backend, kernel, &list[found]))
            raise_unknown_option(args, index, backend, kernel);
        values[found] = take_value(args, &list[found]);
    }
}

pl_status pl_prepare_call(pl_args args, const pl_driver *driver, const pl_kernel *kernel, int first,
                          pl_call *call, pl_error *error) {
    if (!pl_has_kernel(driver->backend, kernel))
        pl_raise(args, "the back end %s does not have this kernel", driver->backend->name);
    *call = (pl_call){driver, .team.p = 1};
    pl_start_job(kernel, &call->job);
    pl_setting settings[PL_MOST_BACKEND_OPTIONS];
    pl_read_options(args, pl_options_index(kernel, first), driver->backend, &call->job, settings);
    if (pl_reads_out(&call->job) &&
        pl_push_option(args.L, pl_options_index(kernel, first), "out") == LUA_TNIL)
        pl_raise(args, "out must be given, since an option such as beta adds to it");
    pl_status status = driver->prepare(args, first, settings, call, error);
    call->team.stop = pl_watch_for_interrupt(args.L, &call->watch);
    call->job.team = &call->team;
    call->job.workspace = pl_push_workspace(args.L);
    return status;
}

void pl_plan_call(pl_args args, pl_call *call) {
    pl_error error;
    if (call->job.kernel->plan(&call->job, &call->plan, &error) != PL_OK)
        pl_raise(args, "%s", error.message);
}

parlab_array *pl_check_operand(pl_args args, int index, const char *name, const pl_view **strided) {
    pl_view *view = pl_check_view(args, index, name);
    *strided = pl_is_contiguous(view) ? NULL : view;
    return &view->array;
}

void pl_check_out(pl_args args, pl_call *call) {
    pl_job *job = &call->job;
    job->narrows = (job->kernel->traits & PL_WIDENS) && job->out->data != NULL &&
                   job->out->dtype != call->plan.result.dtype &&
                   pl_same_layout(job->out, job->in[0]);
    char wanted[PL_LAYOUT_TEXT], given[PL_LAYOUT_TEXT];
    if (!job->narrows && !pl_same_layout(job->out, &call->plan.result))
        pl_raise(args, "out must be an %s, got an %s",
                 pl_describe_layout(&call->plan.result, wanted),
                 pl_describe_layout(job->out, given));
    pl_view out = pl_out_view(job);
    for (int i = 0; job->kernel->inputs[i]; i++) {
        pl_view in = pl_in_view(job, i);
        bool is_on_host = out.array.data != NULL && in.array.data != NULL;
        if (job->out == job->in[i])
            pl_raise(args, "out must be another array than %s", job->kernel->inputs[i]);
        if (is_on_host && pl_views_overlap(&out, &in))
            pl_raise(args, "out must be another array than %s, and share no element with it",
                     job->kernel->inputs[i]);
    }
}

int pl_check_profile(pl_args args, pl_setting option) {
    int index = (int)option.integer;
    if (index != 0 && !lua_istable(args.L, index))
        pl_raise_expected(args, index, "profile", "a table to fill");
    return index;
}

void pl_set_work(lua_State *L, pl_work work) {
    pl_set_count(L, "flops", work.flops);
    pl_set_count(L, "bytes", work.bytes);
    pl_set_count(L, "written", work.written);
}

int pl_report_failure(pl_args args, pl_status status, const pl_error *error) {
    if (status == PL_STOPPED)
        pl_raise_interrupted(args);
    if (status != PL_SYSTEM)
        pl_raise_kind(args, status == PL_NO_MEMORY ? PL_OUT_OF_MEMORY : PL_MISUSE, NULL,
                      error->message);
    return pl_push_failure(args.L, error);
}
