#include "trace/mpi/requests.h"

enum { BUCKETS = 2039, BUCKET_SIZE = 16 };

typedef struct {
    pl_operation operation; /* its request is 0 if the entry is free */
    bool is_persistent, is_active;
} entry;

static entry entries[BUCKETS][BUCKET_SIZE];

/* The entry in the request's bucket that has `wanted`. */
static entry *find(long request, long wanted) {
    entry *bucket = entries[(unsigned long)request % BUCKETS];
    for (entry *found = bucket; found < bucket + BUCKET_SIZE; found++)
        if (found->operation.request == wanted)
            return found;
    return NULL;
}

/* Open MPI has one request for all operations that are complete from the start. */
void pl_add_request(long request, pl_operation operation, bool is_persistent) {
    entry *added = find(request, request);
    if (added == NULL)
        added = find(request, 0);
    operation.request = request;
    if (added != NULL) {
        *added = (entry){operation, is_persistent, !is_persistent};
    } else {
        pl_abandon(&operation);
        pl_note_untimed();
    }
}

void pl_start_request(long request) {
    entry *found = find(request, request);
    if (found != NULL) {
        found->is_active = true;
        pl_start(&found->operation);
    }
}

void pl_free_request(long request) {
    entry *found = find(request, request);
    if (found == NULL)
        return;
    if (found->is_active)
        pl_abandon(&found->operation);
    *found = (entry){0};
}

pl_operation pl_operation_of(long request) {
    const entry *found = find(request, request);
    if (request == pl_mpi.no_request || (found != NULL && !found->is_active))
        return (pl_operation){.kind = PL_IDLE};
    return found != NULL ? found->operation : (pl_operation){PL_UNTIMED, .request = request};
}

void pl_complete_request(const pl_operation *operation) {
    entry *found = operation->kind == PL_IDLE ? NULL : find(operation->request, operation->request);
    if (found == NULL)
        return;
    found->is_active = false;
    if (!found->is_persistent)
        *found = (entry){0};
    pl_finish(operation);
}
