/* What the parts of parlab.mpi_core share. Each of their functions takes the name of the user's
 * function first, and then a communicator or a request. lua/parlab/meta/mpi_core.lua lists them. */
#ifndef PL_BIND_MPI_CALL_H
#define PL_BIND_MPI_CALL_H

#include "lua/args.h"
#include "mpi/group.h"

enum { PL_NAME_INDEX = 1, PL_SELF_INDEX = 2 };

/* Every function has these upvalues. Finding them in the registry would add a third to the time of
 * a short message. */
enum { PL_GROUP_METATABLE = 1, PL_HANDLE_KEY, PL_QUEUE };

/* The userdata in a communicator's field `handle`. */
typedef struct {
    pl_group *group; /* NULL once it is freed */
    bool is_world;   /* which all states share */
} pl_group_handle;

/* Raises unless this thread may use MPI now. */
pl_args pl_begin_call(lua_State *L);

/* The group of the communicator at PL_SELF_INDEX, which is replaced by the userdata that owns it.
 */
pl_group *pl_check_group(pl_args args);

/* A failure always raises: one that a rank could overlook would leave the others waiting. */
void pl_raise_on_failure(pl_args args, pl_status status, const pl_error *error);
void pl_raise_on_mpi_failure(pl_args args);

int pl_check_rank(pl_args args, int index, const char *name, const pl_group *group);

/* Ctrl-C has come in a collective. The others may go on into it, so MPI counts as failed. */
_Noreturn void pl_raise_interrupted_collective(pl_args args);

#endif
