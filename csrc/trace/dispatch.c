#include "trace/dispatch.h"

#include <errno.h>

#include "trace/files.h"
#include "trace/futexes.h"
#include "trace/lineage.h"
#include "trace/processors.h"
#include "trace/signals.h"
#include "trace/teams.h"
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
    case SYS_tgkill:
        if (call->argument[2] == PL_TICK)
            pl_drop_tick();
        return pl_serve_stir(call);
    case SYS_kill:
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
        if (call.number == SYS_futex || call.number == SYS_sched_yield)
            pl_excuse_barrier();
        pl_enter_handler(pl_the_board->trap_cost);
        if (call.number != SYS_sched_yield) {
            pl_stop_spinning();
            pl_self.registers = 0; /* ticks that wait for the end of a call all look alike */
        }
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
    pl_excuse_barrier();
    pl_enter_handler(pl_the_board->tick_cost);
    pl_serve_tick(context);
    pl_resume_program();
    pl_deliver_deferred(context);
}

void pl_claim_own_signals(void) {
    pl_claim_signal(SIGSYS, on_system_call);
    pl_claim_signal(PL_TICK, on_tick);
    pl_relay_signal(SIGSEGV);
    pl_relay_signal(SIGBUS);
}
