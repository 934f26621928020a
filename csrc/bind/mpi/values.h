/* Lua values as the contents of a message. Arrays and strings are sent from where they lie; tables
 * and functions are serialised. */
#ifndef PL_BIND_MPI_VALUES_H
#define PL_BIND_MPI_VALUES_H

#include "lua/args.h"
#include "mpi/message.h"

typedef struct {
    int kind;
    parlab_array contents;
    pl_scalar number; /* where a number's contents point */
} pl_outgoing;

/* Pushes the value that keeps the contents alive. */
void pl_pack_value(pl_args args, int index, pl_outgoing *packed);

/* Pushes the array that the envelope's contents are to go to, and returns its data. That is the one
 * at `into`, an array or nil, if it is of their kind and layout. Enclosed contents that are no
 * array stay where they are, and nil is pushed. */
void *pl_push_room_for(pl_args args, pl_envelope *envelope, int into);

/* Replaces that room, at the top, by the value that has arrived. Raises if `into` is an array and
 * could not take it. */
void pl_unpack_value(pl_args args, pl_envelope *envelope, int into);

#endif
