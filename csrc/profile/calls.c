#include "profile/calls.h"

#include <string.h>

enum { MOST_NAMES = 1 << 14, LONGEST_CHAIN = 256 };

pl_call_tree pl_new_call_tree(pl_arena *arena) {
    typedef char name[PL_NAME_BYTES];
    pl_call_tree tree = {pl_new_index(arena, MOST_NAMES), pl_new_index(arena, PL_MOST_CALLS),
                         PL_TAKE(arena, MOST_NAMES, name),
                         PL_TAKE(arena, PL_MOST_CALLS, pl_call_node)};
    if (!arena->failed)
        pl_add_key(&tree.node_keys, UINT64_MAX);
    return tree;
}

static int add_node(pl_call_tree *tree, int caller, int name) {
    uint64_t key = pl_pair((uint32_t)caller, (uint32_t)name);
    int node = pl_find_key(&tree->node_keys, key);
    if (node >= 0)
        return node;
    for (int above = caller; above != PL_NO_CALL; above = tree->nodes[above].caller)
        if (tree->nodes[above].name == name)
            return caller;
    node = pl_add_key(&tree->node_keys, key);
    if (node < 0)
        return caller;
    tree->nodes[node] = (pl_call_node){caller, name};
    return node;
}

int pl_add_call(pl_call_tree *tree, int caller, const char name[PL_NAME_BYTES]) {
    int number = pl_add_key(&tree->name_keys, pl_text_key(name));
    if (number < 0)
        return caller;
    memcpy(tree->names[number], name, strlen(name) + 1);
    return add_node(tree, caller, number);
}

int pl_add_chain(pl_call_tree *tree, int caller, int chain) {
    int names[LONGEST_CHAIN], count = 0;
    for (; chain != PL_NO_CALL && count < LONGEST_CHAIN; chain = tree->nodes[chain].caller)
        names[count++] = tree->nodes[chain].name;
    while (count > 0)
        caller = add_node(tree, caller, names[--count]);
    return caller;
}
