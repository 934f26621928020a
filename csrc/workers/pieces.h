/* The shuffle of MapReduce. Each worker's groups become a piece (see tokens.h) for each partition.
 * Those are merged so that a key's values are in the order of their splits, whoever mapped them. */
#ifndef PL_WORKERS_PIECES_H
#define PL_WORKERS_PIECES_H

#include <lua.h>

/* groups:pieces(fn) gives an array of bytes for each partition that has keys. */
int pl_make_pieces(lua_State *L);

/* merge(fn, the pieces, the lists of objects by split) gives a table that leads from each key to a
 * number, and a function that makes the list of values for such a number. */
int pl_merge_pieces(lua_State *L);

#endif
