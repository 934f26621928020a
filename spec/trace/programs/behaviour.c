/* Prints what a tracer might disturb: signals, masks, time-outs, cancellation and children. */
#include "work.h"

#include <errno.h>
#include <fenv.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>

static volatile sig_atomic_t caught;
static sigjmp_buf escape;
static int ends[2];

static void note(int signal) {
    caught = signal;
}

static void feed(int signal) {
    caught = signal * (int)write(ends[1], "x", 1);
}

static void leap(int signal) {
    siglongjmp(escape, signal);
}

static void handle(int signal, void (*handler)(int), int flags) {
    sigaction(signal, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

static void alarm_soon(void (*handler)(int), int flags) {
    handle(SIGALRM, handler, flags);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL);
}

static void interruptions(void) {
    char byte;
    alarm_soon(note, 0);
    printf("read: %d\n", read(ends[0], &byte, 1) < 0 && errno == EINTR);
    printf("sleep: %d\n", sleep(100) > 50);
    alarm_soon(feed, SA_RESTART);
    printf("restarted read: %d\n", (int)read(ends[0], &byte, 1));
    if (sigsetjmp(escape, 1) == 0) {
        alarm_soon(leap, 0);
        pause();
    }
    handle(SIGALRM, SIG_IGN, 0);
}

static void masks(void) {
    sigset_t all, before, now;
    sigfillset(&all);
    for (int signal = SIGUSR1; signal <= SIGSYS; signal += signal == SIGUSR1 ? 6 : 15) {
        handle(signal, note, SA_RESETHAND);
        printf("raised: %d", raise(signal));
        struct sigaction after;
        sigaction(signal, NULL, &after);
        printf(" %d %d\n", caught, after.sa_handler == SIG_DFL);
    }
    int lost = 0;
    handle(SIGSTKFLT, note, 0);
    for (int i = 0; i < 20000; i++) {
        caught = 0;
        lost += raise(SIGSTKFLT) != 0 || caught != SIGSTKFLT;
    }
    printf("lost: %d\n", lost);
    handle(SIGUSR2, note, 0);
    sigprocmask(SIG_SETMASK, &all, &before);
    kill(getpid(), SIGUSR2);
    work(2);
    sigprocmask(SIG_SETMASK, NULL, &now);
    printf("blocked: %d %d\n", caught, sigismember(&now, SIGSYS));
    sigsuspend(&before);
    printf("suspended: %d\n", caught);
    sigprocmask(SIG_SETMASK, &before, NULL);
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    handle(SIGSEGV, leap, SA_ONSTACK);
    if (sigsetjmp(escape, 1) == 0)
        *(volatile char *)"constant" = 0;
    puts("fault handled");
}

static void *wait_for_ever(void *rounding) {
    *(int *)rounding = fegetround();
    for (;;)
        poll(NULL, 0, -1);
}

static void threads(void) {
    pthread_t thread;
    void *result;
    int rounding = 0;
    fesetround(FE_UPWARD);
    pthread_create(&thread, NULL, wait_for_ever, &rounding);
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    /* NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions,cert-con36-c,cert-con54-cpp) */
    printf("timed out: %d\n", pthread_cond_timedwait(&never, &mutex, &(struct timespec){1, 0}));
    usleep(5000);
    printf("setgid: %d\n", setgid(getgid()));
    pthread_cancel(thread);
    pthread_join(thread, &result);
    printf("cancelled: %ld %d\n", (long)result, rounding == FE_UPWARD);
}

/* NOLINTBEGIN(cert-env33-c): these are what is tested */
static void children(void) {
    char line[64] = "";
    pid_t child;
    printf("system: %d\n", WEXITSTATUS(system("exit 7")));
    FILE *pipe = popen("echo one | tr a-z A-Z", "r");
    printf("popen: %s", fgets(line, sizeof line, pipe));
    printf("pclose: %d\n", pclose(pipe));
    printf("spawn: %d\n", posix_spawn(&child, "/absent", NULL, NULL, (char *[]){"x", NULL}, NULL));
    printf("killed: %d\n", WTERMSIG(system("kill -9 $$")));
    printf("crashed: %d\n", WTERMSIG(system("ulimit -c 0; kill -SEGV $$")));
    (void)fflush(stdout);
    posix_spawnp(&child, "env", NULL, NULL, (char *[]){"env", NULL}, (char *[]){"A=1", NULL});
    waitpid(child, NULL, 0);
}
/* NOLINTEND(cert-env33-c) */

/* It moves the stack without telling the unwinder, which then takes 8 for the return address. */
static __attribute__((noinline)) void mislead(void) {
    __asm__ volatile("push $8; mov $20000000, %%ecx; 1: dec %%ecx; jnz 1b; pop %%rcx" : : : "rcx");
}

int main(void) {
    mislead();
    if (pipe(ends) != 0)
        return 1;
    interruptions();
    masks();
    threads();
    children();
    return 3;
}
