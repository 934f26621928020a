#include "trace/mpi/library.h"

#include <dlfcn.h>
#include <string.h>

pl_mpi_library pl_mpi;

/* A program has its own copy of a variable that it refers to. */
static long address_of(void *library, const char *name) {
    void *address = dlsym(RTLD_DEFAULT, name);
    return (long)(address != NULL ? address : dlsym(library, name));
}

static bool find_constants(void *library, const char *version) {
    if (strstr(version, "Open MPI") != NULL) {
        pl_mpi = (pl_mpi_library){.handle_bytes = sizeof(void *),
                                  .any_source = -1,
                                  .no_process = -2,
                                  .source_field = 0,
                                  .tag_field = 1,
                                  .world = address_of(library, "ompi_mpi_comm_world"),
                                  .no_request = address_of(library, "ompi_request_null")};
    } else if (strstr(version, "MPICH") || strstr(version, "MVAPICH") ||
               strstr(version, "Intel(R) MPI")) {
        pl_mpi = (pl_mpi_library){.handle_bytes = sizeof(int),
                                  .any_source = -2,
                                  .no_process = -1,
                                  .source_field = 2,
                                  .tag_field = 3,
                                  .world = 0x44000000,
                                  .no_request = 0x2c000000};
    }
    return pl_mpi.world != 0;
}

#define FIND(field, name) (pl_mpi.field = dlsym(library, "PMPI_" name))

static bool find_functions(void *library) {
    return FIND(comm_rank, "Comm_rank") && FIND(comm_size, "Comm_size") &&
           FIND(comm_test_inter, "Comm_test_inter") && FIND(comm_group, "Comm_group") &&
           FIND(group_translate_ranks, "Group_translate_ranks") && FIND(group_free, "Group_free") &&
           FIND(type_size, "Type_size") && FIND(isend, "Isend") && FIND(issend, "Issend") &&
           FIND(ibsend, "Ibsend") && FIND(irecv, "Irecv") && FIND(iprobe, "Iprobe") &&
           FIND(request_get_status, "Request_get_status") && FIND(wait, "Wait");
}

pl_mpi_kind pl_find_mpi(const void *function) {
    static char version[1 << 13];
    Dl_info found;
    void *library =
        dladdr(function, &found) ? dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    int (*get_version)(char *, int *) = library ? dlsym(library, "PMPI_Get_library_version") : NULL;
    int length;
    if (get_version == NULL || get_version(version, &length) != 0)
        return PL_NO_MPI;
    /* The standard ABI of MPI 5 has other constants, whoever implements it. */
    bool is_known = strstr(found.dli_fname, "libmpi_abi") == NULL &&
                    find_constants(library, version) && find_functions(library);
    return is_known ? PL_KNOWN_MPI : PL_UNKNOWN_MPI;
}

long pl_handle(long argument) {
    return pl_mpi.handle_bytes == sizeof(int) ? (long)(unsigned)argument : argument;
}

long pl_handle_at(const void *list, int index) {
    long handle = 0;
    memcpy(&handle, (const char *)list + (size_t)index * pl_mpi.handle_bytes, pl_mpi.handle_bytes);
    return handle;
}

double pl_bytes_of(double count, long type) {
    int size = 0;
    if (count > 0)
        pl_mpi.type_size(type, &size);
    return size > 0 ? count * size : 0;
}

enum { REMEMBERED = 16 };

static pl_communicator remembered[REMEMBERED];

static bool find_members(pl_communicator *self) {
    int is_inter = 0, ranks[PL_MOST_RANKS];
    if (pl_mpi.comm_test_inter(self->comm, &is_inter) != 0 || is_inter)
        return false;
    pl_mpi.comm_size(self->comm, &self->size);
    pl_mpi.comm_rank(self->comm, &self->rank);
    if (self->size > PL_MOST_RANKS)
        return false;
    for (int i = 0; i < self->size; i++)
        ranks[i] = i;
    long group = 0, world = 0;
    pl_mpi.comm_group(self->comm, &group);
    pl_mpi.comm_group(pl_mpi.world, &world);
    pl_mpi.group_translate_ranks(group, self->size, ranks, world, self->in_world);
    pl_mpi.group_free(&group);
    pl_mpi.group_free(&world);
    self->context = 0xcbf29ce484222325U; /* FNV-1a */
    for (int i = 0; i < self->size; i++) {
        if (self->in_world[i] < 0)
            return false;
        self->context = (self->context ^ (uint64_t)self->in_world[i]) * 0x100000001b3U;
    }
    return true;
}

const pl_communicator *pl_describe(long comm) {
    static int next;
    comm = pl_handle(comm);
    for (int i = 0; i < REMEMBERED; i++)
        if (remembered[i].comm == comm && remembered[i].size > 0)
            return &remembered[i];
    pl_communicator *added = &remembered[next];
    next = (next + 1) % REMEMBERED;
    added->comm = comm;
    if (find_members(added))
        return added;
    added->size = 0;
    return NULL;
}

void pl_forget_communicators(void) {
    for (int i = 0; i < REMEMBERED; i++)
        remembered[i].size = 0;
}
