/* The chains of calls that stacks were in, as a tree of functions' names. A function is in a chain
 * once at most, so recursion adds nothing. */
#ifndef PL_PROFILE_CALLS_H
#define PL_PROFILE_CALLS_H

#include "profile/index.h"

enum { PL_MOST_CALLS = 1 << 16, PL_NAME_BYTES = 128 };
enum { PL_NO_CALL = 0 }; /* the root */

typedef struct {
    int caller, name;
} pl_call_node;

typedef struct {
    pl_index name_keys, node_keys;
    char (*names)[PL_NAME_BYTES];
    pl_call_node *nodes;
} pl_call_tree;

pl_call_tree pl_new_call_tree(pl_arena *arena);

/* These return the longer chain, or the caller if there is no room. */
int pl_add_call(pl_call_tree *tree, int caller, const char name[PL_NAME_BYTES]);
int pl_add_chain(pl_call_tree *tree, int caller, int chain);

#endif
