#include "trace/kernel.h"

#include <sys/prctl.h>

extern const char pl_untrapped_start[], pl_untrapped_end[], pl_call_check[], pl_call_made[],
    pl_call_abandoned[];

#define LABEL(name) ".globl " #name "\n.hidden " #name "\n" #name ":\n"
#define LOAD_CALL                                                                                  \
    "mov (%rdi), %rax; mov 16(%rdi), %rsi; mov 24(%rdi), %rdx; mov 32(%rdi), %r10\n"               \
    "mov 40(%rdi), %r8; mov 48(%rdi), %r9; mov 8(%rdi), %rdi\n"

/* clang-format off */
__asm__(".text\n"
        LABEL(pl_untrapped_start)
        LABEL(pl_kernel)
        LOAD_CALL "syscall; ret\n"

        LABEL(pl_kernel_unless)
        "mov %rsi, %r11\n" LOAD_CALL
        LABEL(pl_call_check)
        "cmpl $0, (%r11); jne pl_call_abandoned; syscall\n"
        LABEL(pl_call_made)
        "ret\n"
        LABEL(pl_call_abandoned)
        "mov $-512, %rax; ret\n"

        /* The offsets are those of gregset_t. A system call may change rcx, so it is free. */
        LABEL(pl_kernel_clone)
        "push %rbx; mov %rsi, %rbx\n" LOAD_CALL
        "syscall; test %rax, %rax; jz 1f; pop %rbx; ret\n"
        "1: mov %rsp, %rdi; call *%rbx\n"
        "mov (%rsp), %r8; mov 8(%rsp), %r9; mov 16(%rsp), %r10; mov 32(%rsp), %r12\n"
        "mov 40(%rsp), %r13; mov 48(%rsp), %r14; mov 56(%rsp), %r15; mov 64(%rsp), %rdi\n"
        "mov 72(%rsp), %rsi; mov 80(%rsp), %rbp; mov 88(%rsp), %rbx; mov 96(%rsp), %rdx\n"
        "mov 128(%rsp), %rcx; mov 120(%rsp), %rsp; xor %eax, %eax; jmp *%rcx\n"

        /* Unwinders know a signal's frame by exactly these instructions. */
        "nop\n"
        LABEL(pl_return_from_signal)
        "movq $15, %rax; syscall; nop\n"
        LABEL(pl_untrapped_end));
/* clang-format on */

void pl_abandon_call(ucontext_t *context) {
    greg_t *next = &context->uc_mcontext.gregs[REG_RIP];
    if (*next >= (greg_t)pl_call_check && *next < (greg_t)pl_call_made)
        *next = (greg_t)pl_call_abandoned;
}

bool pl_trap_system_calls(volatile bool *selector) {
    long start = (long)pl_untrapped_start, end = (long)pl_untrapped_end;
    return PL_KERNEL(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, start,
                     end - start, (long)selector) == 0;
}
