#include "lua/binding.h"

#include <string.h>

#include "kernels/compiled/compiled.h"
#include "lua/array.h"

static const int64_t MOST_INDICES = (int64_t)1 << 53;

static pl_binding *new_binding(lua_State *L, int first, const pl_compiled *compiled) {
    size_t count = (size_t)compiled->parameter_count, sizes = (size_t)compiled->size_count;
    size_t bytes = sizeof(pl_binding) + count * (sizeof(pl_argument) + sizeof(pl_view)) +
                   sizes * sizeof(int64_t);
    void *room = lua_islightuserdata(L, first - 1) ? lua_touserdata(L, first - 1)
                                                   : lua_newuserdatauv(L, bytes, 0);
    pl_binding *binding = memset(room, 0, bytes);
    binding->arguments = (pl_argument *)(binding + 1);
    binding->sizes = (int64_t *)(binding->arguments + count);
    binding->views = (pl_view *)(binding->sizes + sizes);
    return binding;
}

static void read_scalar(pl_args args, int index, const pl_parameter *parameter,
                        pl_argument *argument) {
    parlab_array scalar = pl_vector_layout(parameter->dtype, 1);
    scalar.data = argument;
    if (!pl_store_element(args.L, index, &scalar, 0))
        pl_raise_element(args, index, parameter->name, parameter->dtype);
}

static bool is_pair(lua_State *L, int index) {
    return lua_istable(L, index) && lua_rawlen(L, index) == 2;
}

/* n or { first, last }, which count from 1. As in a `for`, there may be nothing between them. */
static void read_span(pl_args args, int index, pl_indices *indices, int which) {
    lua_State *L = args.L;
    if (lua_type(L, index) == LUA_TNUMBER) {
        indices->end[which] = pl_check_integer(args, index, "range", 0, MOST_INDICES);
        return;
    }
    if (!is_pair(L, index) || lua_rawgeti(L, index, 1) != LUA_TNUMBER)
        pl_raise_expected(args, index, "the range of an index", "n or { first, last }");
    int64_t first = pl_check_integer(args, -1, "the first of a range", 1, MOST_INDICES) - 1;
    lua_rawgeti(L, index, 2);
    int64_t end = pl_check_integer(args, -1, "the last of a range", -MOST_INDICES, MOST_INDICES);
    lua_pop(L, 2);
    indices->first[which] = first;
    indices->end[which] = pl_max(first, end);
}

static void read_range(pl_args args, int range, int index_count, pl_indices *indices) {
    if (index_count == 1) {
        read_span(args, range, indices, 0);
        return;
    }
    if (!is_pair(args.L, range))
        pl_raise_expected(args, range, "range",
                          "{ rows, cols }, each of them n or { first, last }");
    for (int which = 0; which < 2; which++) {
        lua_rawgeti(args.L, range, which + 1);
        read_span(args, lua_gettop(args.L), indices, which);
        lua_pop(args.L, 1);
    }
}

static void choose_indices(pl_args args, const pl_job *job, pl_binding *binding) {
    int index_count = job->kernel->compiled->index_count;
    int range = (int)job->options[PL_COMPILED_RANGE].integer;
    int64_t margin = job->options[PL_COMPILED_MARGIN].integer;
    pl_indices *indices = &binding->indices;
    indices->end[1] = 1;
    if (range != 0 && margin >= 0)
        pl_raise(args, "give either margin or range");
    if (range != 0) {
        read_range(args, range, index_count, indices);
        return;
    }
    if (margin < 0 && job->kernel->hosted != NULL)
        margin = job->kernel->hosted->margin;
    for (int which = 0; which < index_count; which++) {
        if (binding->extent[which] < 0)
            pl_raise(args, "give the option range, since %s",
                     which == 0 ? "there is no array for i to run over"
                                : "the body uses j and the first array is a vector");
        indices->first[which] = pl_max(0, margin);
        indices->end[which] =
            pl_max(indices->first[which], binding->extent[which] - indices->first[which]);
    }
}

/* The compiler is told that nothing else reaches the elements of a written array. A scalar has no
 * data, and nor has an array in a device's own memory. */
static void refuse_overlap(pl_args args, int first, const pl_compiled *compiled,
                           const pl_view *views) {
    const pl_parameter *parameters = compiled->parameters;
    for (int i = 0; i < compiled->parameter_count; i++) {
        for (int j = 0; parameters[i].is_written && j < compiled->parameter_count; j++) {
            bool are_on_host = views[i].array.data != NULL && views[j].array.data != NULL;
            if (j != i && (are_on_host ? pl_views_overlap(&views[i], &views[j])
                                       : lua_rawequal(args.L, first + i, first + j)))
                pl_raise(args, "%s is not const, so it must not overlap %s", parameters[i].name,
                         parameters[j].name);
        }
    }
}

void pl_read_binding(pl_args args, int first, const parlab_array *const *on_device, pl_call *call) {
    const pl_compiled *compiled = call->job.kernel->compiled;
    pl_binding *binding = new_binding(args.L, first, compiled);
    for (int i = 0; i < compiled->parameter_count; i++) {
        const pl_parameter *parameter = &compiled->parameters[i];
        if (parameter->rank == 0)
            read_scalar(args, first + i, parameter, &binding->arguments[i]);
        else if (on_device != NULL && on_device[i] != NULL)
            binding->views[i] = pl_whole_view(*on_device[i]);
        else
            binding->views[i] = *pl_check_view(args, first + i, parameter->name);
        if (parameter->is_written && call->out == 0 && compiled->reduction == PL_NO_REDUCTION) {
            call->out = first + i;
            call->job.out = lua_touserdata(args.L, call->out);
            call->job.strided_out =
                pl_is_contiguous(&binding->views[i]) ? NULL : pl_test_view(args.L, call->out);
        }
    }
    pl_error error;
    if (pl_bind_arguments(compiled, binding, &error) != PL_OK)
        pl_raise(args, "%s", error.message);
    refuse_overlap(args, first, compiled, binding->views);
    choose_indices(args, &call->job, binding);
    call->job.binding = binding;
}
