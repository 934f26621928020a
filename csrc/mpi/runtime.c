#include "mpi/runtime.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "mpi/departure.h"

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;

/* Once it has started, only `thread` changes this. */
static struct {
    bool has_started, has_ended, is_forked;
    pthread_t thread;
    pl_group *world;
    int rank, size; /* in the world */
} runtime;

static bool is_finalised(void) {
    int ended;
    MPI_Finalized(&ended);
    return ended;
}

/* MPICH's launcher drops what is still in the pipe when the job aborts. */
static void await_reader_of_errors(void) {
    enum { MOST_NAPS = 1000 };
    int unread = 0;
    for (int i = 0; i < MOST_NAPS && ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0;
         i++)
        pl_nap();
}

void pl_mpi_abort(const char *reason, int exit_status) {
    (void)fprintf(stderr, "parlab.mpi: rank %d of %d ends the job: %s\n", runtime.rank,
                  runtime.size, reason);
    (void)fflush(NULL);
    await_reader_of_errors();
    MPI_Abort(MPI_COMM_WORLD, exit_status);
    _Exit(exit_status);
}

/* MPI_Finalize waits for all ranks, so a failed rank that called it would hang the job. Only the
 * exit status tells the two cases apart: the interpreter closes its state in both. */
static void end_with_process(int exit_status, void *unused) {
    (void)unused;
    if (runtime.is_forked || is_finalised())
        return;
    if (exit_status != 0 && runtime.size > 1)
        pl_mpi_abort("it has failed", exit_status);
    MPI_Finalize();
}

/* MPI_Finalize calls this, whoever calls that, while MPI still works. */
static int end_with_mpi(MPI_Comm communicator, int key, void *value, void *state) {
    (void)communicator, (void)key, (void)value, (void)state;
    pl_error error;
    if (runtime.size > 1 && !pl_mpi_has_failed())
        pl_take_leave();
    if (runtime.size > 1 && pl_mpi_outcome(&error) != PL_OK)
        pl_mpi_abort(error.message, 1);
    runtime.has_ended = true;
    return MPI_SUCCESS;
}

static void note_fork(void) {
    runtime.is_forked = true;
}

static void remember_failure(MPI_Comm *communicator, int *code, ...) {
    (void)communicator;
    char reason[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(*code, reason, &length);
    pl_mpi_note_failure(reason);
}

/* Open MPI takes over the signals of a crash, and an OpenCL driver that it probes may take Ctrl-C
 * too. They are the host's. */
static pl_status initialise(pl_error *error) {
    enum { STANDARD_SIGNALS = 32 };
    struct sigaction handlers[STANDARD_SIGNALS];
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        sigaction(number, NULL, &handlers[number]);
    int provided, code = MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        sigaction(number, &handlers[number], NULL);
    if (code != MPI_SUCCESS || on_exit(end_with_process, NULL) != 0)
        return pl_fail(error, PL_SYSTEM, "MPI cannot start");
    return PL_OK;
}

static pl_status start(pl_error *error) {
    int by_host, is_main, level;
    MPI_Initialized(&by_host);
    if (is_finalised())
        return pl_fail(error, PL_INVALID, "MPI has been finalised, and cannot start again");
    if (!by_host && initialise(error) != PL_OK)
        return PL_SYSTEM;
    MPI_Is_thread_main(&is_main);
    MPI_Query_thread(&level);
    if (!is_main && level < MPI_THREAD_SERIALIZED)
        return pl_fail(error, PL_INVALID, "only the thread that started MPI may use it");

    MPI_Comm users;
    MPI_Errhandler handler;
    MPI_Comm_dup(MPI_COMM_WORLD, &users);
    MPI_Comm_create_errhandler(remember_failure, &handler);
    MPI_Comm_set_errhandler(users, handler);
    MPI_Errhandler_free(&handler);
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_with_mpi, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_rank(users, &runtime.rank);
    MPI_Comm_size(users, &runtime.size);
    runtime.world = pl_new_group(users);
    runtime.thread = pthread_self();
    runtime.has_started = true;
    pthread_atfork(NULL, NULL, note_fork);
    return pl_mpi_outcome(error);
}

pl_status pl_mpi_start(pl_group **world, pl_error *error) {
    pthread_mutex_lock(&start_lock);
    pl_status status = runtime.has_started ? pl_mpi_check_usable(error) : start(error);
    pthread_mutex_unlock(&start_lock);
    *world = runtime.world;
    return status == PL_OK && *world == NULL ? pl_mpi_outcome(error) : status;
}

pl_status pl_mpi_check_usable(pl_error *error) {
    if (runtime.is_forked)
        return pl_fail(error, PL_INVALID, "a forked child of a rank cannot use MPI");
    if (!pthread_equal(runtime.thread, pthread_self()))
        return pl_fail(error, PL_INVALID, "only the thread that started MPI may use it");
    return runtime.has_ended ? pl_fail(error, PL_INVALID, "MPI has been finalised") : PL_OK;
}
