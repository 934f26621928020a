#include "kernels/compiled/cache.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"

typedef struct library {
    struct library *next;
    uint64_t key;
    pl_kernel kernel;
} library;

/* It only grows. Threads that load one key at once may each add it, which does no harm. */
static _Atomic(library *) loaded;

static uint64_t processor;

/* The first entry of /proc/cpuinfo, without what differs between cores or changes with time. */
static void identify_processor(void) {
    static const char *const wanted[] = {"vendor_id", "cpu family", "model", "stepping", "flags",
                                         "Features",  "CPU ",       "isa",   "uarch"};
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (file == NULL)
        return;
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, file) > 1)
        for (size_t i = 0; i < PL_COUNT(wanted); i++)
            if (strncmp(line, wanted[i], strlen(wanted[i])) == 0)
                processor = pl_hash_bytes(processor, line, strlen(line));
    free(line);
    (void)fclose(file);
}

uint64_t pl_library_key(uint64_t hash) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify_processor);
    return pl_random_bits(processor, hash);
}

static bool is_own(const struct stat *facts, mode_t denied) {
    return facts->st_uid == geteuid() && (facts->st_mode & denied) == 0;
}

/* It is made if need be. Whoever could write to the folder above it could put another there. */
static bool find_cache(char folder[PATH_MAX]) {
    struct stat facts;
    if (!pl_cache_path("kernels/..", folder))
        return false;
    pl_make_parents(folder);
    if (stat(folder, &facts) != 0 || !is_own(&facts, S_IWOTH))
        return false;
    *strrchr(folder, '/') = '\0';
    return lstat(folder, &facts) == 0 && S_ISDIR(facts.st_mode) && is_own(&facts, 077);
}

static bool find_file(uint64_t key, char path[PATH_MAX]) {
    char folder[PATH_MAX];
    return find_cache(folder) &&
           snprintf(path, PATH_MAX, "%s/%016" PRIx64 ".so", folder, key) < PATH_MAX;
}

/* The caller frees the bytes, which are followed by room for a hash. */
static char *read_library(const char *path, size_t *length) {
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return NULL;
    struct stat facts;
    bool is_usable = fstat(fileno(file), &facts) == 0 && is_own(&facts, 0);
    *length = is_usable ? (size_t)facts.st_size : 0;
    char *bytes = *length > sizeof(uint64_t) ? malloc(*length + sizeof(uint64_t)) : NULL;
    if (bytes != NULL && fread(bytes, 1, *length, file) != *length) {
        free(bytes);
        bytes = NULL;
    }
    (void)fclose(file);
    return bytes;
}

static bool is_whole(uint64_t key, const char *path) {
    size_t length;
    char *bytes = read_library(path, &length);
    if (bytes == NULL)
        return false;
    uint64_t hash = pl_hash_bytes(key, bytes, length - sizeof hash);
    bool matches = memcmp(&hash, bytes + length - sizeof hash, sizeof hash) == 0;
    free(bytes);
    return matches;
}

static pl_status load(uint64_t key, const char *path, const pl_kernel **kernel, pl_error *error) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    pl_compiled *compiled = handle != NULL ? dlsym(handle, "pl_this_kernel") : NULL;
    if (compiled == NULL)
        return pl_fail(error, PL_SYSTEM, "cannot load the kernel: %s", dlerror());
    library *made = malloc(sizeof *made);
    if (made == NULL)
        return pl_fail(error, PL_NO_MEMORY, "not enough memory");
    compiled->fail = pl_leave_loop;
    *made = (library){loaded, key, pl_compiled_kernel(compiled)};
    while (!atomic_compare_exchange_weak(&loaded, &made->next, made))
        continue;
    *kernel = &made->kernel;
    return PL_OK;
}

const pl_kernel *pl_find_library(uint64_t key) {
    for (const library *each = loaded; each != NULL; each = each->next)
        if (each->key == key)
            return &each->kernel;
    char path[PATH_MAX];
    const pl_kernel *kernel = NULL;
    pl_error ignored;
    if (find_file(key, path) && is_whole(key, path))
        load(key, path, &kernel, &ignored);
    return kernel;
}

static bool make_folder_in(const char *parent, char path[PATH_MAX]) {
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s/parlab-XXXXXX", parent) < PATH_MAX && mkdtemp(path) != NULL;
}

pl_status pl_make_build_folder(char path[PATH_MAX], pl_error *error) {
    char cache[PATH_MAX];
    const char *given = getenv("TMPDIR"), *temporary = given && given[0] == '/' ? given : "/tmp";
    if ((find_cache(cache) && make_folder_in(cache, path)) || make_folder_in(temporary, path))
        return PL_OK;
    return pl_fail_system(error, errno, "cannot make a folder in %s to compile in", temporary);
}

void pl_remove_build_folder(const char *path) {
    DIR *folder = opendir(path);
    if (folder == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(path);
}

static bool store(uint64_t key, const char *built, char path[PATH_MAX]) {
    size_t length;
    char *bytes = find_file(key, path) ? read_library(built, &length) : NULL;
    if (bytes == NULL)
        return false;
    uint64_t hash = pl_hash_bytes(key, bytes, length);
    memcpy(bytes + length, &hash, sizeof hash);
    pl_error ignored;
    bool is_stored = pl_replace_file(path, bytes, length + sizeof hash, &ignored) == PL_OK;
    free(bytes);
    return is_stored;
}

/* The copy in the cache is the one that a profiler or a debugger can still find. */
pl_status pl_add_library(uint64_t key, const char *built, const pl_kernel **kernel,
                         pl_error *error) {
    char path[PATH_MAX];
    return load(key, store(key, built, path) ? path : built, kernel, error);
}
