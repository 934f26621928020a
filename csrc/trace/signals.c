#include "trace/signals.h"

#include <errno.h>
#include <string.h>

enum { RESTORER = 0x04000000, SIGNALS = 64 };

typedef struct {
    union {
        void (*plain)(int);
        pl_handler *full;
    };
    unsigned long flags;
    void (*restorer)(void);
    pl_mask mask;
} action;

static action actions[SIGNALS + 1]; /* as the program set them */

static bool is_ours(long signal) {
    return signal == SIGSYS || signal == PL_TICK;
}

static bool is_handled(const action *wanted) {
    return wanted->plain != SIG_DFL && wanted->plain != SIG_IGN;
}

static long set_action(long signal, const action *wanted, action *before) {
    return PL_KERNEL(SYS_rt_sigaction, signal, (long)wanted, (long)before, sizeof(pl_mask));
}

void pl_claim_signal(int signal, pl_handler *handler) {
    action ours = {.full = handler,
                   .flags = SA_SIGINFO | SA_NODEFER | SA_RESTART | RESTORER,
                   .restorer = pl_return_from_signal,
                   .mask = PL_SIGNAL_BIT(PL_TICK)};
    set_action(signal, &ours, &actions[signal]);
    pl_mask bit = PL_SIGNAL_BIT(signal);
    PL_KERNEL(SYS_rt_sigprocmask, SIG_UNBLOCK, (long)&bit, 0, sizeof bit);
}

void pl_set_mask(pl_mask mask) {
    PL_KERNEL(SYS_rt_sigprocmask, SIG_SETMASK, (long)&mask, 0, sizeof mask);
}

pl_mask pl_mask_of(const ucontext_t *context) {
    pl_mask mask;
    memcpy(&mask, &context->uc_sigmask, sizeof mask);
    return mask;
}

static bool is_fault(int signal, const siginfo_t *info) {
    return info->si_code > 0 &&
           (signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE);
}

/* Calls are restarted by the tracer, after the handler has run. */
static action relayed(long signal, action wanted) {
    if (is_handled(&wanted) || signal == SIGSEGV || signal == SIGBUS) {
        wanted.full = pl_forward_signal;
        wanted.flags &= ~(unsigned long)(SA_RESTART | SA_RESETHAND);
        wanted.flags |= SA_SIGINFO | RESTORER;
        wanted.restorer = pl_return_from_signal;
        wanted.mask &= ~PL_OWN_SIGNALS;
    }
    return wanted;
}

void pl_relay_signal(int signal) {
    action relay = relayed(signal, actions[signal]);
    set_action(signal, &relay, &actions[signal]);
}

static void call_handler(int signal, siginfo_t *info, ucontext_t *context) {
    action wanted = actions[signal];
    if (wanted.plain == SIG_IGN && is_fault(signal, info))
        wanted.plain = SIG_DFL;
    if (wanted.plain == SIG_DFL) {
        set_action(signal, &wanted, NULL);
        PL_KERNEL(SYS_tkill, PL_KERNEL(SYS_gettid, 0), signal);
    }
    if (!is_handled(&wanted))
        return;
    if (wanted.flags & SA_RESETHAND) {
        actions[signal].plain = SIG_DFL;
        action next = relayed(signal, actions[signal]);
        if (!is_ours(signal))
            set_action(signal, &next, NULL);
    }
    wanted.full(signal, info, context);
}

/* All other signals are then blocked, so there is never a second one to defer. */
void pl_forward_signal(int signal, siginfo_t *info, void *context) {
    if (is_fault(signal, info) && pl_self.unwinding != NULL) {
        pl_set_mask(pl_mask_of(context));
        siglongjmp(*pl_self.unwinding, 1);
    }
    bool in_tracer = pl_self.slot != NULL && !pl_self.in_program && !pl_the_board->closed;
    if (!in_tracer || is_fault(signal, info)) {
        call_handler(signal, info, context);
        return;
    }
    ucontext_t *interrupted = context;
    pl_self.deferred_info = *info;
    pl_self.mask_before_deferral = pl_mask_of(interrupted);
    pl_self.deferred = signal;
    memcpy(&interrupted->uc_sigmask, &(pl_mask){PL_ALL_BUT_TRAPS}, sizeof(pl_mask));
    pl_abandon_call(interrupted);
    atomic_fetch_add(&pl_self.slot->bell, 1);
}

void pl_deliver_deferred(ucontext_t *context) {
    int signal = pl_self.deferred;
    if (signal == 0)
        return;
    siginfo_t info = pl_self.deferred_info;
    pl_self.deferred = 0;
    pl_mask mask = pl_mask_of(context) | actions[signal].mask;
    if ((actions[signal].flags & SA_NODEFER) == 0)
        mask |= PL_SIGNAL_BIT(signal);
    pl_set_mask(mask & ~PL_OWN_SIGNALS);
    call_handler(signal, &info, context);
}

bool pl_deferred_restarts(void) {
    return pl_self.deferred != 0 && (actions[pl_self.deferred].flags & SA_RESTART) != 0;
}

long pl_serve_sigaction(const pl_call *call) {
    long signal = call->argument[0];
    const action *wanted = pl_pointer(call->argument[1]);
    action *before = pl_pointer(call->argument[2]);
    if (signal < 1 || signal > SIGNALS || call->argument[3] != sizeof(pl_mask))
        return -EINVAL;
    action recorded = actions[signal], real = recorded;
    if (wanted != NULL && !pl_self.borrowed)
        actions[signal] = *wanted;
    if (!is_ours(signal)) {
        action next = wanted == NULL ? real : relayed(signal, *wanted);
        long failure = set_action(signal, wanted == NULL ? NULL : &next, &real);
        if (failure != 0)
            return failure;
    }
    if (before != NULL)
        *before = real.full == pl_forward_signal ? recorded : real;
    return 0;
}

/* The mask in the context takes effect when the handler returns. */
long pl_serve_sigprocmask(const pl_call *call, ucontext_t *context) {
    const pl_mask *given = pl_pointer(call->argument[1]);
    pl_mask *before = pl_pointer(call->argument[2]);
    pl_mask old = (pl_mask_of(context) & ~PL_OWN_SIGNALS) | pl_self.pretended, mask = old;
    if (call->argument[3] != sizeof mask)
        return -EINVAL;
    if (given != NULL) {
        switch ((int)call->argument[0]) {
        case SIG_BLOCK:
            mask |= *given;
            break;
        case SIG_UNBLOCK:
            mask &= ~*given;
            break;
        case SIG_SETMASK:
            mask = *given;
            break;
        default:
            return -EINVAL;
        }
    }
    if (before != NULL)
        *before = old;
    pl_self.pretended = mask & PL_OWN_SIGNALS;
    mask &= ~PL_OWN_SIGNALS;
    memcpy(&context->uc_sigmask, &mask, sizeof mask);
    return 0;
}
