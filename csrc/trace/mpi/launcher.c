/* mpirun is no part of the program: its start, its polling and its threads must not count. So it
 * leaves the trace as soon as it starts, and each process that it forks enters at that moment. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trace/mpi/operations.h"
#include "trace/ticks.h"
#include "trace/turns.h"
#include "trace/wrappers.h"

static pid_t launcher;
static pl_slot *own_slot; /* any of its threads may fork or exit */

static bool is_launcher(const char *path) {
    static const char *const names[] = {"mpirun", "mpiexec", "orterun",        "prterun",
                                        "oshrun", "prte",    "hydra_pmi_proxy"};
    const char *slash = strrchr(path, '/'), *name = slash == NULL ? path : slash + 1;
    size_t length = strcspn(name, "."); /* as in mpiexec.hydra */
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strlen(names[i]) == length && strncmp(name, names[i], length) == 0)
            return true;
    return false;
}

static void enter_child(void) {
    pl_lock_board(pl_the_board);
    pl_slot *slot = pl_the_board->closed ? NULL : pl_add_slot(pl_the_board, own_slot->clock);
    if (slot != NULL) {
        slot->process = slot->thread = getpid();
        slot->program = own_slot->program;
        slot->loading = true;
    }
    pl_unlock_board(pl_the_board);
}

/* It ends when its last rank has. */
static void come_back(void) {
    pl_board *board = pl_the_board;
    if (getpid() != launcher || board->closed)
        return;
    pl_lock_board(board);
    board->untracked--;
    if (!pl_has_ranks())
        board->untimed_messages = true;
    if (board->end > own_slot->clock)
        own_slot->clock = board->end;
    own_slot->state = PL_SLOT_READY;
    own_slot->leaving = own_slot->leaves_with_process = true;
    if (board->turn == PL_NOBODY)
        pl_pass_turn(board);
    pl_unlock_board(board);
}

/* Its exec is not trapped, so the tracer's variables must be in its own environment. */
static void show_variables(void) {
    const char *others = getenv("LD_PRELOAD");
    char *list;
    if (asprintf(&list, "%s:%s", pl_the_board->library, others == NULL ? "" : others) < 0)
        return;
    setenv("LD_PRELOAD", others == NULL ? pl_the_board->library : list, true);
    setenv(PL_BOARD_VARIABLE, pl_board_path, true);
    free(list);
}

/* One launcher may exec or start another, and the first makes the mail for all. Returns whether
 * this process was a launcher before its exec. */
static bool provide_mail(void) {
    char path[64];
    size_t length = (size_t)snprintf(path, sizeof path, "/proc/%d/fd/", (int)launcher);
    const char *given = getenv(PL_MAIL_VARIABLE);
    bool was_launcher = given != NULL && strncmp(given, path, length) == 0;
    int file = given == NULL || was_launcher ? pl_create_mail() : open(given, O_RDWR | O_CLOEXEC);
    (void)snprintf(path + length, sizeof path - length, "%d", file);
    if (pl_open_mail(file))
        setenv(PL_MAIL_VARIABLE, path, true);
    return was_launcher;
}

static void leave_trace(void) {
    launcher = getpid();
    own_slot = pl_self.slot;
    pl_stop_timer();
    pl_report_wait(PL_AT_JOIN);
    show_variables();
    bool was_launcher = provide_mail();
    pthread_atfork(NULL, NULL, enter_child);
    (void)atexit(come_back);
    /* While a process is untracked, the real time for which others wait for it does not count. */
    pl_lock_board(pl_the_board);
    pl_the_board->untracked += !was_launcher;
    pl_unlock_board(pl_the_board);
    pl_step_aside();
}

PL_WRAPPER(__libc_start_main) {
    char **arguments = pl_pointer(c);
    if (arguments[0] != NULL && is_launcher(arguments[0]) && pl_enter())
        leave_trace();
    return hidden(PL_ARGUMENTS);
}
