#include "trace/calibration.h"

#include "trace/ticks.h"
#include "trace/turns.h"

static int64_t median(int64_t *values, int count) {
    for (int i = 1; i < count; i++)
        for (int j = i; j > 0 && values[j] < values[j - 1]; j--) {
            int64_t moved = values[j];
            values[j] = values[j - 1];
            values[j - 1] = moved;
        }
    return values[count / 2];
}

static int64_t measure(int64_t (*trial)(void)) {
    enum { TRIALS = 31 };
    int64_t costs[TRIALS];
    for (int i = 0; i < TRIALS; i++)
        costs[i] = trial();
    return median(costs, TRIALS);
}

static int64_t untrapped_cpu(void) {
    struct timespec now = {0};
    PL_KERNEL(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, (long)&now);
    return now.tv_sec * PL_SECOND + now.tv_nsec;
}

static int64_t try_clock(void) {
    int64_t start = untrapped_cpu();
    return untrapped_cpu() - start;
}

/* The tracer refuses clone3, so all that is charged is the trap. */
static int64_t try_trap(void) {
    long number = SYS_clone3;
    int64_t start = pl_self.slot->cpu;
    pl_self.armed = true;
    pl_resume_program();
    __asm__ volatile("syscall" : "+a"(number) : : "rcx", "r11", "memory");
    pl_self.in_program = false;
    return pl_self.slot->cpu - start;
}

/* What is charged beyond the loop's last look at the clock is the interrupt and the signal. */
static int64_t try_tick(void) {
    const volatile int64_t *charged = &pl_self.slot->cpu;
    int64_t before = *charged;
    pl_self.armed = true;
    pl_self.next_tick = before + PL_SECOND;
    pl_resume_program();
    int64_t start = pl_self.slot->cpu_mark, last = start;
    struct itimerspec soon = {.it_value = {0, PL_SHORTEST_TICK}};
    PL_KERNEL(SYS_timer_settime, pl_self.timer, 0, (long)&soon);
    for (int64_t now = start; *charged == before && now - start < PL_MILLISECOND;) {
        last = now;
        now = untrapped_cpu();
    }
    pl_self.in_program = false;
    int64_t cost = *charged - before - (last - start);
    return cost > 0 ? cost : 0;
}

void pl_calibrate(void) {
    pl_slot *slot = pl_self.slot;
    int64_t clock = slot->clock, cpu = slot->cpu, span_cpu = slot->span_cpu;
    pl_the_board->clock_cost = measure(try_clock);
    pl_the_board->trap_cost = measure(try_trap);
    pl_the_board->tick_cost = measure(try_tick) + pl_the_board->trap_cost / 2;
    slot->in_tracer = true;
    pl_stop_timer();
    pl_self.next_tick = 0;
    slot->clock = clock;
    slot->cpu = pl_cpu_of_process = cpu;
    slot->span_cpu = span_cpu;
}
