/* The library's start in a new program. */
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "trace/calibration.h"
#include "trace/dispatch.h"
#include "trace/lineage.h"
#include "trace/turns.h"

/* Go switches between small stacks, where there is no room for a signal's frame. */
static bool is_go(void) {
    const Elf64_Phdr *headers = pl_pointer((long)getauxval(AT_PHDR));
    const Elf64_Phdr *end = headers + getauxval(AT_PHNUM);
    long base = 0;
    for (const Elf64_Phdr *header = headers; header < end; header++) {
        if (header->p_type == PT_PHDR)
            base = (long)headers - (long)header->p_vaddr;
        if (header->p_type == PT_NOTE &&
            memmem(pl_pointer(base + (long)header->p_vaddr), header->p_memsz, "\4\0\0\0Go\0\0", 8))
            return true;
    }
    return false;
}

static pl_board *map_board(char **environment) {
    size_t length = strlen(PL_BOARD_VARIABLE "=");
    while (*environment != NULL && strncmp(*environment, PL_BOARD_VARIABLE "=", length) != 0)
        environment++;
    if (*environment == NULL || strlen(*environment + length) >= sizeof pl_board_path)
        return NULL;
    stpcpy(pl_board_path, *environment + length);
    long file = PL_KERNEL(SYS_open, (long)pl_board_path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    long address =
        PL_KERNEL(SYS_mmap, 0, sizeof(pl_board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    PL_KERNEL(SYS_close, file);
    return address < 0 ? NULL : pl_pointer(address);
}

/* The slot that exec left, or a new one for the child of an untracked process. */
static pl_slot *claim_slot(pl_board *board) {
    pid_t process = (pid_t)PL_KERNEL(SYS_getpid, 0);
    pl_lock_board(board);
    pl_slot *found = NULL;
    for (pl_slot *slot = board->slots; slot < board->slots + board->slots_used; slot++)
        if (slot->state != PL_SLOT_FREE && slot->loading && slot->process == process)
            found = slot;
    /* The launcher may not yet have learnt the first process's id. */
    if (found == NULL && board->slots[0].loading && board->slots[0].process == 0)
        found = &board->slots[0];
    if (found == NULL)
        found = pl_add_slot(board, pl_present(board));
    if (found != NULL) {
        if (found->state == PL_SLOT_UNTRACKED)
            board->untracked--;
        found->state = PL_SLOT_READY;
        found->process = found->thread = process;
        found->loading = found->spins = false;
        found->in_tracer = true;
        pl_remove_other_threads(found);
        if (board->turn == PL_NOBODY || board->slots[board->turn].state == PL_SLOT_FREE)
            pl_pass_turn(board);
    }
    pl_unlock_board(board);
    return found;
}

/* It is linked to run before the constructors of all other libraries, which may start threads. */
__attribute__((constructor)) static void start(int count, char **arguments, char **environment) {
    (void)count;
    (void)arguments;
    int64_t loaded = pl_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    pl_board *board = is_go() ? NULL : map_board(environment);
    if (board == NULL || board->closed || !pl_trap_system_calls(&pl_self.in_program))
        return;
    pl_the_board = board;
    pl_slot *slot = claim_slot(board);
    if (slot == NULL)
        return;
    pl_hide_variables(environment);
    pl_claim_own_signals();
    pl_adopt_slot(slot);
    pl_self.debt = pl_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - loaded;
    pl_charge();
    pl_self.sample = (pl_stack){.depth = 1, .frames = {{slot->program, 0, 0}}};
    pl_report_running();
    pl_self.sample.depth = 0;
    if (board->trap_cost == 0)
        pl_calibrate();
    pl_take_turn();
    pl_wake(PL_KEY_PROCESS, PL_ALL_BITS, INT_MAX, 0); /* exec has closed files */
    pl_leave();
}
