/* The shell commands that workers start. They stay in this process's group, as those of system()
 * do, so they can use the terminal. Unlike system(), starting one leaves SIGINT as it is. */
#ifndef PL_BIND_PARALLEL_CHILDREN_H
#define PL_BIND_PARALLEL_CHILDREN_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct pl_child {
    pid_t pid;
    int looks; /* of pl_end_children */
    struct pl_child *next;
} pl_child;

/* Adds it to the list. Unless `pipe` is -1, that becomes its descriptor `stream`. Returns 0 or an
 * errno value. */
int pl_start_child(pl_child **list, pl_child *child, const char *command, int pipe, int stream);

/* Takes it off the list once it has ended. Returns its status as system() does. */
int pl_await_child(pl_child **list, pl_child *child);

/* From any thread, again and again: asks each child and its descendants to end, and in the end
 * kills them. Returns whether it has to be called again. */
bool pl_end_children(pl_child *const *list);

#endif
