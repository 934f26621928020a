/* The operators on arrays, and the methods that work on each element. */
#include "bind/arrays/parts.h"
#include "kernels/elementwise/elementwise.h"
#include "lua/call.h"
#include "lua/recycle.h"
#include "lua/team.h"

typedef struct {
    pl_args args;
    pl_elementwise job;
    pl_scalar numbers[2]; /* where the job's inputs point that are no arrays */
    int p, out;           /* 0 if not given; `out` is a stack index */
} evaluation;

/* As in Lua, integers are i64, and a float makes the result a float. That is f32 if some array is,
 * and every other array fits it. */
static parlab_dtype choose_dtype(lua_State *L, const pl_operation_traits *traits) {
    bool has_float = !traits->keeps_integers, has_f32 = false, fits_f32 = true;
    for (int index = 1; index <= traits->operands; index++) {
        const pl_view *view = pl_test_view(L, index);
        if (view == NULL) {
            has_float |= !lua_isinteger(L, index);
            continue;
        }
        has_float |= pl_dtype_is_float(view->array.dtype);
        has_f32 |= view->array.dtype == PARLAB_F32;
        fits_f32 &= view->array.dtype == PARLAB_F32 || view->array.dtype == PARLAB_U8;
    }
    if (!has_float)
        return PARLAB_I64;
    return has_f32 && fits_f32 ? PARLAB_F32 : PARLAB_F64;
}

static pl_view check_operand(pl_args args, int index, parlab_array result, pl_scalar *number) {
    const pl_view *view = pl_test_view(args.L, index);
    char first[PL_LAYOUT_TEXT], second[PL_LAYOUT_TEXT];
    if (view != NULL && !pl_same_shape(&view->array, &result))
        pl_raise(args, "the arrays must have one shape, got an %s and an %s",
                 pl_describe_layout(lua_touserdata(args.L, 1), first),
                 pl_describe_layout(&view->array, second));
    if (view != NULL)
        return *view;
    if (lua_type(args.L, index) != LUA_TNUMBER)
        pl_raise_expected(args, index, "the other operand", "an array or a number");
    result.data = number;
    if (!pl_store_element(args.L, index, &result, 0))
        pl_raise_element(args, index, "the other operand", result.dtype);
    return (pl_view){result, 0, 0};
}

/* The operands are the first arguments. It leaves the result's layout in job->out. */
static void check_operands(evaluation *self) {
    lua_State *L = self->args.L;
    const pl_operation_traits *traits = &pl_operations[self->job.operation];
    int first_array = pl_test_view(L, 1) != NULL ? 1 : 2;
    parlab_array result = pl_check_view(self->args, first_array, "an operand")->array;
    result.dtype = choose_dtype(L, traits);
    self->job.in[0] = self->job.in[1] = check_operand(self->args, 1, result, &self->numbers[0]);
    if (traits->operands == 2)
        self->job.in[1] = check_operand(self->args, 2, result, &self->numbers[1]);
    self->job.out = pl_whole_view(result);
}

static const pl_view *check_out(const evaluation *self) {
    if (self->out == 0)
        return NULL;
    const pl_view *out = pl_check_view(self->args, self->out, "out");
    char wanted[PL_LAYOUT_TEXT], given[PL_LAYOUT_TEXT];
    if (!pl_same_shape(&out->array, &self->job.out.array))
        pl_raise(self->args, "out must have the shape of an %s, got an %s",
                 pl_describe_layout(&self->job.out.array, wanted),
                 pl_describe_layout(&out->array, given));
    return out;
}

static bool can_write_directly(const pl_elementwise *job, const pl_view *out) {
    for (int i = 0; i < 2; i++) {
        const pl_view *in = &job->in[i];
        if (in->col_stride != 0 && !pl_same_view(in, out) && pl_views_overlap(in, out))
            return false;
    }
    return out->array.dtype == job->out.array.dtype;
}

static int evaluate(evaluation *self) {
    pl_args args = self->args;
    lua_State *L = args.L;
    pl_elementwise *job = &self->job;
    check_operands(self);
    const pl_view *out = check_out(self);
    bool is_direct = out != NULL && can_write_directly(job, out);
    job->out = is_direct ? *out : pl_whole_view(*pl_push_recycled_array(args, job->out.array));
    int result = out != NULL ? self->out : lua_gettop(L);

    pl_plan plan = pl_plan_elementwise(job);
    pl_watch watch;
    pl_team team = {pl_run_pthreads, self->p > 0 ? self->p : pl_worthwhile_workers(&plan),
                    .stop = pl_watch_for_interrupt(L, &watch)};
    team.profile = pl_choose_profile(L, team.p, false);
    pl_error error;
    pl_status status = pl_run_elementwise(job, &team, &error);
    /* An operator cannot return a message, so a thread that fails to start is an error too. */
    if (status != PL_OK)
        return pl_report_failure(args, status == PL_SYSTEM ? PL_NO_MEMORY : status, &error);
    if (out != NULL && !is_direct)
        pl_assign(args, &job->out, out);
    lua_pushvalue(L, result);
    return 1;
}

/* The upvalues are the operation and the name for messages. */
static evaluation start_evaluation(lua_State *L) {
    return (evaluation){.args = {L, lua_tostring(L, lua_upvalueindex(2))},
                        .job.operation = (pl_operation)lua_tointeger(L, lua_upvalueindex(1))};
}

static int apply_operator(lua_State *L) {
    evaluation self = start_evaluation(L);
    return evaluate(&self);
}

static int apply_method(lua_State *L) {
    evaluation self = start_evaluation(L);
    pl_check_self(self.args);
    int options = pl_operations[self.job.operation].operands + 1;
    lua_settop(L, options);
    pl_check_options(self.args, options, (const char *const[]){"out", "p", NULL});
    if (pl_push_option(L, options, "p") != LUA_TNIL)
        self.p = pl_check_workers(self.args, -1);
    if (pl_push_option(L, options, "out") != LUA_TNIL)
        self.out = lua_gettop(L);
    return evaluate(&self);
}

static void push_function(lua_State *L, lua_CFunction function, int operation, const char *format,
                          const char *name) {
    lua_pushinteger(L, operation);
    lua_pushfstring(L, format, name);
    lua_pushcclosure(L, function, 2);
}

void pl_add_arithmetic(lua_State *L) {
    static const struct {
        const char *event, *symbol;
        pl_operation operation;
    } operators[] = {
        {"__add", "+", PL_EACH_add},
        {"__sub", "-", PL_EACH_subtract},
        {"__mul", "*", PL_EACH_multiply},
        {"__div", "/", PL_EACH_divide},
        {"__idiv", "//", PL_EACH_floor_divide},
        {"__mod", "%", PL_EACH_modulo},
        {"__pow", "^", PL_EACH_power},
        {"__unm", "-", PL_EACH_negate},
    };
    for (size_t i = 0; i < PL_COUNT(operators); i++) {
        push_function(L, apply_operator, operators[i].operation, "array %s", operators[i].symbol);
        pl_set_array_metamethod(L, operators[i].event);
    }
    pl_push_array_methods(L);
    for (int operation = 0; operation < PL_OPERATION_COUNT; operation++) {
        push_function(L, apply_method, operation, "array:%s", pl_operations[operation].name);
        lua_setfield(L, -2, pl_operations[operation].name);
    }
    lua_pop(L, 1);
}
