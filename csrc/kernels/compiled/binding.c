/* From the arguments of a call to the named sizes, if they suit the parameters. */
#include <inttypes.h>

#include "kernels/compiled/compiled.h"

static int64_t side_of(const parlab_array *array, int side) {
    return array->rank == 2 && side == 0 ? array->rows : array->cols;
}

static const char *noun_of(const pl_parameter *parameter, int side) {
    return parameter->rank == 1 ? "elements" : side == 0 ? "rows" : "columns";
}

static pl_status check_type(const pl_parameter *parameter, const parlab_array *array,
                            pl_error *error) {
    char layout[PL_LAYOUT_TEXT];
    if ((int)array->dtype == parameter->dtype && array->rank == parameter->rank)
        return PL_OK;
    return pl_fail(error, PL_INVALID, "%s must be a %s of %s, got an %s", parameter->name,
                   parameter->rank == 1 ? "vector" : "matrix", pl_dtype_names[parameter->dtype],
                   pl_describe_layout(array, layout));
}

/* `sources` has the parameter that gave each size its value, or NULL. */
static pl_status bind_side(const pl_compiled *compiled, const pl_parameter *parameter, int which,
                           int64_t length, int64_t *sizes, const pl_parameter **sources,
                           pl_error *error) {
    pl_side side = parameter->sides[which];
    const char *name = parameter->name, *noun = noun_of(parameter, which);
    if (side.size < 0 && length != side.offset)
        return pl_fail(error, PL_INVALID, "%s must have %" PRId64 " %s, got %" PRId64, name,
                       side.offset, noun, length);
    if (side.size < 0)
        return PL_OK;
    if (length < side.offset)
        return pl_fail(error, PL_INVALID, "%s must have at least %" PRId64 " %s, got %" PRId64,
                       name, side.offset, noun, length);
    if (sources[side.size] == NULL) {
        sources[side.size] = parameter;
        sizes[side.size] = length - side.offset;
    }
    if (sizes[side.size] == length - side.offset)
        return PL_OK;
    return pl_fail(
        error, PL_INVALID,
        "%s must have %" PRId64 " %s, got %" PRId64 ": the size %s is %" PRId64 ", from %s", name,
        (int64_t)((uint64_t)sizes[side.size] + (uint64_t)side.offset), noun, length,
        compiled->size_names[side.size], sizes[side.size], sources[side.size]->name);
}

static pl_status bind_sizes(const pl_compiled *compiled, pl_binding *binding, pl_error *error) {
    const pl_parameter *sources[2 * PL_MOST_PARAMETERS];
    for (int i = 0; i < compiled->size_count; i++)
        sources[i] = NULL;
    for (int i = 0; i < compiled->parameter_count; i++) {
        const pl_parameter *parameter = &compiled->parameters[i];
        if (parameter->rank == 0 && parameter->sides[0].size >= 0) {
            parlab_array scalar = {&binding->arguments[i], .dtype = parameter->dtype};
            binding->sizes[parameter->sides[0].size] = pl_array_get(&scalar, 0).integer;
            sources[parameter->sides[0].size] = parameter;
        }
    }
    pl_status status = PL_OK;
    for (int i = 0; i < compiled->parameter_count; i++) {
        const pl_parameter *parameter = &compiled->parameters[i];
        for (int side = 0; side < parameter->rank && status == PL_OK; side++)
            status = bind_side(compiled, parameter, side, side_of(&binding->views[i].array, side),
                               binding->sizes, sources, error);
    }
    return status;
}

static pl_status bind_array(const pl_parameter *parameter, const pl_view *view,
                            pl_argument *argument, pl_error *error) {
    if (check_type(parameter, &view->array, error) != PL_OK)
        return PL_INVALID;
    if ((parameter->layout == PL_DENSE && !pl_is_contiguous(view)) ||
        (parameter->layout == PL_DENSE_ROWS && view->col_stride != 1))
        return pl_fail(error, PL_INVALID,
                       "the body uses %s as a pointer, which cannot skip the gaps in this view: "
                       "give it a copy, or use subscripts",
                       parameter->name);
    *argument = (pl_argument){.array = {{view->array.data}, {view->row_stride, view->col_stride}}};
    return PL_OK;
}

pl_status pl_bind_arguments(const pl_compiled *compiled, pl_binding *binding, pl_error *error) {
    const parlab_array *first = NULL;
    for (int i = 0; i < compiled->parameter_count; i++) {
        const pl_parameter *parameter = &compiled->parameters[i];
        if (parameter->rank == 0)
            continue;
        if (bind_array(parameter, &binding->views[i], &binding->arguments[i], error) != PL_OK)
            return PL_INVALID;
        first = first != NULL ? first : &binding->views[i].array;
    }
    binding->extent[0] = first != NULL ? side_of(first, 0) : -1;
    binding->extent[1] = first != NULL && first->rank == 2 ? first->cols : -1;
    if (compiled->index_count == 1)
        binding->extent[1] = 1;
    return bind_sizes(compiled, binding, error);
}
