#include "measure/streamers.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* Each thread passes through all the data, which no cache holds, a piece at a time. */
enum { PIECE = 1 << 20, PIECES = 512 };

static void *stream(void *context) {
    pl_streamers *self = context;
    size_t piece = (size_t)atomic_fetch_add(&self->started, 1) * 61;
    volatile char sink;
    while (!atomic_load(&self->must_stop)) {
        const char *from = self->data + piece++ % PIECES * PIECE;
        sink = (char)(memchr(from, 0, PIECE) != NULL);
    }
    (void)sink;
    return NULL;
}

pl_status pl_start_streamers(pl_streamers *streamers, int count, pl_error *error) {
    *streamers = (pl_streamers){0};
    if (count == 0)
        return PL_OK;
    const size_t bytes = (size_t)PIECES * PIECE;
    if (pl_memory_admit((double)bytes, "the load", error) != PL_OK)
        return PL_SYSTEM;
    streamers->data = malloc(bytes);
    if (streamers->data == NULL)
        return pl_fail(error, PL_SYSTEM, "not enough memory for the load");
    memset(streamers->data, 1, bytes);

    /* The host's signals must not come to these threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = 0;
    while (failure == 0 && streamers->count < count && streamers->count < PL_MOST_STREAMERS) {
        failure = pthread_create(&streamers->threads[streamers->count], NULL, stream, streamers);
        streamers->count += failure == 0;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure == 0)
        return PL_OK;
    pl_stop_streamers(streamers);
    return pl_fail_system(error, failure, "cannot start a thread for the load");
}

void pl_stop_streamers(pl_streamers *streamers) {
    atomic_store(&streamers->must_stop, true);
    for (int i = 0; i < streamers->count; i++)
        pthread_join(streamers->threads[i], NULL);
    free(streamers->data);
    *streamers = (pl_streamers){0};
}
