/* The library's start, and the two signals through which it gets control.
 *
 * Linux's "syscall user dispatch" turns each system call of a thread into SIGSYS. That reaches what
 * no wrapper can: libc's calls to itself, and the futexes that libgomp makes inline. It needs no
 * privilege, and ends at exec. */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "trace/files.h"
#include "trace/futexes.h"
#include "trace/lineage.h"
#include "trace/processors.h"
#include "trace/signals.h"
#include "trace/ticks.h"
#include "trace/turns.h"

enum { USER_DISPATCH = 2, SYSCALL_BYTES = 2 };

/* The program's own CPU time, without the tracer's. */
static long serve_clock(const pl_call *call) {
    struct timespec *time = pl_pointer(call->argument[1]);
    clockid_t clock = (clockid_t)call->argument[0];
    if ((clock != CLOCK_THREAD_CPUTIME_ID && clock != CLOCK_PROCESS_CPUTIME_ID) || time == NULL)
        return pl_perform(call);
    pl_spend(pl_the_board->clock_cost);
    int64_t cpu = clock == CLOCK_THREAD_CPUTIME_ID ? pl_self.slot->cpu : pl_cpu_of_process;
    *time = (struct timespec){cpu / PL_SECOND, cpu % PL_SECOND};
    return 0;
}

/* Returning from a handler restores the alternate stack that is in its context. */
static long serve_sigaltstack(const pl_call *call, ucontext_t *context) {
    long result = pl_kernel(call);
    if (result == 0 && call->argument[0] != 0)
        context->uc_stack = *(const stack_t *)pl_pointer(call->argument[0]);
    return result;
}

/* A deadline on the program's monotonic clock is moved to the kernel's. */
static long serve_timer(pl_call call) {
    const struct itimerspec *given = pl_pointer(call.argument[2]);
    if ((call.argument[1] & TIMER_ABSTIME) == 0 || given == NULL)
        return pl_perform(&call);
    struct itimerspec moved = *given;
    int64_t deadline = pl_duration(&given->it_value);
    if (deadline > 0 && deadline < pl_nanoseconds(CLOCK_REALTIME) / 2) {
        deadline += pl_nanoseconds(CLOCK_MONOTONIC) - pl_the_board->origin - pl_self.slot->clock;
        moved.it_value = (struct timespec){deadline / PL_SECOND, deadline % PL_SECOND};
    }
    call.argument[2] = (long)&moved;
    return pl_perform(&call);
}

static long serve(const pl_call *call, ucontext_t *context) {
    switch (call->number) {
    case SYS_futex:
        return pl_serve_futex(call);
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
        return pl_serve_sleep(call);
    case SYS_sched_yield:
        pl_serve_yield(context);
        return 0;
    case SYS_clock_gettime:
        return serve_clock(call);
    case SYS_timer_settime:
    case SYS_timerfd_settime:
        return serve_timer(*call);
    case SYS_read:
    case SYS_readv:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_accept:
    case SYS_accept4:
        return pl_serve_input(call);
    case SYS_write:
    case SYS_writev:
    case SYS_sendto:
    case SYS_sendmsg:
        return pl_serve_output(call);
    case SYS_close:
        return pl_serve_close(call);
    case SYS_poll:
    case SYS_ppoll:
    case SYS_select:
    case SYS_pselect6:
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
    case SYS_pause:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
        return pl_serve_poll(call);
    case SYS_wait4:
    case SYS_waitid:
        return pl_serve_wait(call);
    case SYS_kill:
    case SYS_tgkill:
    case SYS_dup2:
    case SYS_dup3:
    case SYS_close_range:
    case SYS_connect:
    case SYS_shutdown:
    case SYS_splice:
    case SYS_sendfile:
        return pl_serve_stir(call);
    case SYS_clone3: /* libc then uses clone */
        return -ENOSYS;
    case SYS_clone:
    case SYS_fork:
    case SYS_vfork:
        return pl_serve_clone(call, context);
    case SYS_execve:
    case SYS_execveat:
        return pl_serve_exec(call, context);
    case SYS_exit:
    case SYS_exit_group:
        return pl_serve_exit(call);
    case SYS_rt_sigaction:
        return pl_serve_sigaction(call);
    case SYS_rt_sigprocmask:
        return pl_serve_sigprocmask(call, context);
    case SYS_sigaltstack:
        return serve_sigaltstack(call, context);
    case SYS_sched_getaffinity:
    case SYS_sched_setaffinity:
        return pl_serve_affinity(call);
    default:
        return pl_perform(call);
    }
}

/* The child of posix_spawn runs within its parent's turn. */
static long serve_borrower(const pl_call *call, ucontext_t *context) {
    switch (call->number) {
    case SYS_execve:
    case SYS_execveat:
    case SYS_exit:
    case SYS_exit_group:
    case SYS_rt_sigaction:
    case SYS_rt_sigprocmask:
        return serve(call, context);
    default:
        return pl_kernel(call);
    }
}

/* As signal(7) lists them. */
static bool is_restartable(const pl_call *call) {
    static const long never[] = {
        SYS_pause,     SYS_rt_sigsuspend,   SYS_rt_sigtimedwait, SYS_poll,   SYS_ppoll,  SYS_select,
        SYS_pselect6,  SYS_epoll_wait,      SYS_epoll_pwait,     SYS_msgrcv, SYS_msgsnd, SYS_semop,
        SYS_nanosleep, SYS_clock_nanosleep, SYS_semtimedop};
    for (size_t i = 0; i < sizeof never / sizeof *never; i++)
        if (call->number == never[i])
            return false;
    return call->number != SYS_futex || call->argument[3] == 0;
}

static void on_system_call(int signal, siginfo_t *info, void *argument) {
    ucontext_t *context = argument;
    if (info->si_code != USER_DISPATCH) {
        pl_forward_signal(signal, info, context);
        return;
    }
    greg_t *in = context->uc_mcontext.gregs;
    pl_call call = {in[REG_RAX],
                    {in[REG_RDI], in[REG_RSI], in[REG_RDX], in[REG_R10], in[REG_R8], in[REG_R9]}};
    long result = PL_RESTART;
    if (pl_self.borrowed) {
        pl_self.in_program = false;
        result = serve_borrower(&call, context);
        pl_self.in_program = true;
    } else {
        pl_enter_handler(pl_the_board->trap_cost);
        if (call.number != SYS_sched_yield)
            pl_stop_spinning();
        if (!pl_the_board->closed)
            result = serve(&call, context);
        pl_resume_program();
    }
    bool was_cut_off = pl_the_board->closed && !pl_self.deferred;
    if (result == -EINTR && (was_cut_off || (pl_deferred_restarts() && is_restartable(&call))))
        result = PL_RESTART;
    if (result == PL_RESTART)
        in[REG_RIP] -= SYSCALL_BYTES;
    else
        in[REG_RAX] = result;
    pl_deliver_deferred(context);
}

static void on_tick(int signal, siginfo_t *info, void *context) {
    if (info->si_code != SI_TIMER) {
        pl_forward_signal(signal, info, context);
        return;
    }
    pl_self.armed = false;
    if (!pl_self.in_program)
        return;
    pl_enter_handler(pl_the_board->trap_cost);
    pl_serve_tick(context);
    pl_resume_program();
    pl_deliver_deferred(context);
}

static int64_t median(int64_t *values, int count) {
    for (int i = 1; i < count; i++)
        for (int j = i; j > 0 && values[j] < values[j - 1]; j--) {
            int64_t moved = values[j];
            values[j] = values[j - 1];
            values[j - 1] = moved;
        }
    return values[count / 2];
}

/* What is charged for a trap that does nothing is the cost of a trap. */
static void calibrate(void) {
    enum { TRIALS = 63 };
    int64_t costs[TRIALS];
    for (int i = 0; i < TRIALS; i++) {
        int64_t start = pl_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        costs[i] = pl_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
    }
    pl_the_board->clock_cost = median(costs, TRIALS);
    pl_slot *slot = pl_self.slot;
    int64_t clock = slot->clock, cpu = slot->cpu, span_cpu = slot->span_cpu;
    pl_self.armed = true;
    for (int i = 0; i < TRIALS; i++) {
        long number = SYS_clone3;
        int64_t start = slot->cpu;
        pl_resume_program();
        slot->in_tracer = true;
        __asm__ volatile("syscall" : "+a"(number) : : "rcx", "r11", "memory");
        pl_self.in_program = false;
        costs[i] = slot->cpu - start;
    }
    pl_self.armed = false;
    slot->clock = clock;
    slot->cpu = cpu;
    slot->span_cpu = span_cpu;
    pl_the_board->trap_cost = median(costs, TRIALS);
}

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
    pl_claim_signal(SIGSYS, on_system_call);
    pl_claim_signal(PL_TICK, on_tick);
    pl_adopt_slot(slot);
    pl_self.debt = pl_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - loaded;
    pl_charge();
    pl_self.sample = (pl_stack){1, {{slot->program, 0, 0}}};
    pl_report_running();
    pl_self.sample.depth = 0;
    if (board->trap_cost == 0)
        calibrate();
    pl_take_turn();
    pl_wake(PL_KEY_PROCESS, PL_ALL_BITS, INT_MAX, 0); /* exec has closed files */
    pl_leave();
}
