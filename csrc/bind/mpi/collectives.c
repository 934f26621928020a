/* The collectives that MPI carries out itself. Those on lists of values are built from messages, in
 * lua/parlab/mpi/collectives.lua. */
#include "bind/mpi/requests.h"
#include "bind/mpi/values.h"
#include "lua/array.h"
#include "lua/results.h"
#include "mpi/collective.h"

/* meet(fn, communicator, details, root) */
static int meet(lua_State *L) {
    pl_args args = pl_begin_call(L);
    lua_settop(L, 4);
    pl_group *group = pl_check_group(args);
    const char *purpose = lua_pushfstring(L, "%s%s", args.function, luaL_optstring(L, 3, ""));
    if (!lua_isnil(L, 4))
        purpose =
            lua_pushfstring(L, "%s with root %d", purpose, pl_check_rank(args, 4, "root", group));
    pl_meet(args, group, purpose, false);
    return 0;
}

/* broadcast(fn, communicator, value, root, into) */
static int broadcast(lua_State *L) {
    enum { VALUE = 3, ROOT, INTO };
    pl_args args = pl_begin_call(L);
    lua_settop(L, INTO);
    pl_group *group = pl_check_group(args);
    int root = pl_check_rank(args, ROOT, "root", group);
    if (!lua_isnil(L, INTO))
        pl_check_view(args, INTO, "into");
    pl_outgoing packed = {0};
    pl_envelope envelope = {0};
    if (group->rank == root) {
        pl_pack_value(args, VALUE, &packed);
        pl_seal(&envelope, packed.kind, &packed.contents);
    }
    pl_meet(args, group, lua_pushfstring(L, "%s with root %d", args.function, root), false);
    pl_broadcast(group, root, &envelope, sizeof envelope);
    pl_raise_on_mpi_failure(args);

    parlab_array contents = pl_contents_of(&envelope);
    group->is_midway = true;
    void *room =
        group->rank == root ? packed.contents.data : pl_push_room_for(args, &envelope, INTO);
    if (contents.data == NULL)
        pl_broadcast(group, root, room, pl_array_bytes(&contents));
    else if (group->rank != root)
        pl_unwrap(&envelope, room);
    group->is_midway = false;
    pl_raise_on_mpi_failure(args);
    if (group->rank == root)
        lua_pushvalue(L, VALUE);
    else
        pl_unpack_value(args, &envelope, INTO);
    return 1;
}

enum { OPERAND = 3, OPERATION, REACH, ROOT_OF_RESULT, OUT };

static bool gets_result(const pl_group *group, pl_combining how) {
    return how.reach != PL_TO_ROOT || group->rank == how.root;
}

static bool meet_to_combine(pl_args args, pl_group *group, pl_combining how, const char *operands,
                            bool is_float) {
    if (is_float && how.operation >= PL_AND)
        pl_raise(args, "\"%s\" is for integers and booleans", pl_operator_names[how.operation]);
    const char *purpose = lua_pushfstring(args.L, "%s \"%s\" on %s", args.function,
                                          pl_operator_names[how.operation], operands);
    if (how.reach == PL_TO_ROOT)
        purpose = lua_pushfstring(args.L, "%s with root %d", purpose, how.root);
    return pl_meet(args, group, purpose, is_float);
}

/* MPI wants its two buffers without gaps, and either the same or apart. */
static bool can_receive(const pl_view *out, const parlab_array *own) {
    pl_view operand = pl_whole_view(*own);
    return out != NULL && pl_is_contiguous(out) &&
           (pl_same_view(out, &operand) || !pl_views_overlap(out, &operand));
}

static void combine_arrays(pl_args args, pl_group *group, pl_combining how) {
    lua_State *L = args.L;
    const parlab_array *own = pl_check_elements(args, OPERAND, "the value");
    const pl_view *out = lua_isnil(L, OUT) ? NULL : pl_check_view(args, OUT, "out");
    char wanted[PL_LAYOUT_TEXT], given[PL_LAYOUT_TEXT];
    pl_describe_layout(own, wanted);
    if (out != NULL && !pl_same_layout(own, &out->array))
        pl_raise(args, "out must be an %s, got an %s", wanted,
                 pl_describe_layout(&out->array, given));
    void *room = NULL;
    if (gets_result(group, how))
        room = can_receive(out, own) ? out->array.data : pl_push_array(args, *own)->data;
    int result = out != NULL ? OUT : lua_gettop(L);
    meet_to_combine(args, group, how, lua_pushfstring(L, "an %s", wanted),
                    pl_dtype_is_float(own->dtype));
    pl_combine(group, how, own, room);
    if (out != NULL && room != NULL && room != out->array.data)
        pl_view_scatter(room, out);
    lua_pushvalue(L, result);
}

/* As in Lua's arithmetic, one float among the operands makes them all floats. */
static void combine_numbers(pl_args args, pl_group *group, pl_combining how) {
    lua_State *L = args.L;
    bool is_float = meet_to_combine(args, group, how, "a number", !lua_isinteger(L, OPERAND));
    pl_scalar own = is_float ? (pl_scalar){.real = lua_tonumber(L, OPERAND)}
                             : (pl_scalar){.integer = lua_tointeger(L, OPERAND)};
    pl_push_scalar(L, is_float ? PARLAB_F64 : PARLAB_I64,
                   pl_combine_scalar(group, how, is_float, own));
}

static void combine_booleans(pl_args args, pl_group *group, pl_combining how) {
    meet_to_combine(args, group, how, "a boolean", false);
    pl_scalar own = {.integer = lua_toboolean(args.L, OPERAND)};
    lua_pushboolean(args.L, pl_combine_scalar(group, how, false, own).integer != 0);
}

/* combine(fn, communicator, value, operation, reach, root, out) */
static int combine(lua_State *L) {
    static const char *const reaches[] = {"root", "all", "prefix", NULL};
    pl_args args = pl_begin_call(L);
    lua_settop(L, OUT);
    pl_group *group = pl_check_group(args);
    pl_combining how = {
        (pl_operator)pl_check_choice(args, OPERATION, "operation", pl_operator_names),
        (pl_reach)luaL_checkoption(L, REACH, NULL, reaches),
        pl_check_rank(args, ROOT_OF_RESULT, "root", group)};
    if (pl_test_view(L, OPERAND) != NULL)
        combine_arrays(args, group, how);
    else if (!lua_isnil(L, OUT))
        pl_raise(args, "out goes with an array");
    else if (lua_type(L, OPERAND) == LUA_TNUMBER)
        combine_numbers(args, group, how);
    else if (lua_isboolean(L, OPERAND) && how.operation >= PL_AND)
        combine_booleans(args, group, how);
    else
        pl_raise_expected(args, OPERAND, "the value",
                          "a number or an array, unless the operation is a function");
    pl_raise_on_mpi_failure(args);
    if (!gets_result(group, how))
        lua_pushnil(L);
    return 1;
}

const luaL_Reg pl_collective_functions[] = {
    {"meet", meet}, {"broadcast", broadcast}, {"combine", combine}, {NULL, NULL}};
