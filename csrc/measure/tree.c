#include "measure/tree.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/procfs.h"

typedef struct {
    char name[PL_PROCESS_NAME_BYTES];
    char state;
    pid_t session;
    double cpu; /* with the children that it has waited for */
    long threads;
} process_status;

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum { STATE = 3, SESSION = 6, USER_TIME = 14, CHILDREN_SYSTEM_TIME = 17, THREADS = 20 };

static bool read_status(pid_t process, process_status *status) {
    char path[32], text[512];
    (void)snprintf(path, sizeof path, "/proc/%d/stat", (int)process);
    if (!pl_procfs_text(path, text, sizeof text))
        return false;
    char *name = strchr(text, '('), *rest = strrchr(text, ')');
    if (name == NULL || rest == NULL || strlen(rest) < 3)
        return false;
    *status = (process_status){.state = rest[2]};
    (void)snprintf(status->name, sizeof status->name, "%.*s", (int)(rest - name - 1), name + 1);
    rest += 3;
    for (int field = STATE + 1; field <= THREADS; field++) {
        long value = strtol(rest, &rest, 10);
        if (field == SESSION)
            status->session = (pid_t)value;
        else if (field >= USER_TIME && field <= CHILDREN_SYSTEM_TIME)
            status->cpu += (double)value / (double)sysconf(_SC_CLK_TCK);
        else if (field == THREADS)
            status->threads = value;
    }
    return true;
}

static bool is_listed(const pl_process_list *list, pid_t process) {
    for (int i = 0; i < list->count; i++)
        if (list->ids[i] == process)
            return true;
    return false;
}

static void add_process(pl_process_list *list, pid_t process) {
    if (list->count < PL_MOST_LISTED && !is_listed(list, process))
        list->ids[list->count++] = process;
}

static void add_children_of_thread(pl_process_list *list, pid_t process, pid_t thread) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/task/%d/children", (int)process, (int)thread);
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return;
    for (char word[16]; fscanf(file, "%15s", word) == 1;)
        add_process(list, (pid_t)strtol(word, NULL, 10));
    (void)fclose(file);
}

/* The list grows while it is read, so this reaches every generation. */
static void add_descendants(pl_process_list *list) {
    for (int i = 0; i < list->count; i++) {
        DIR *threads = pl_procfs_threads(list->ids[i]);
        if (threads == NULL)
            continue;
        for (pid_t thread; (thread = pl_procfs_next_id(threads)) != 0;)
            add_children_of_thread(list, list->ids[i], thread);
        closedir(threads);
    }
}

static pthread_mutex_t adopters_lock = PTHREAD_MUTEX_INITIALIZER;
static int adopters, host_was_subreaper;

void pl_open_tree(pl_tree *tree, bool adopts) {
    *tree = (pl_tree){.adopts = adopts};
    if (!adopts)
        return;
    pthread_mutex_lock(&adopters_lock);
    if (adopters++ == 0) {
        prctl(PR_GET_CHILD_SUBREAPER, &host_was_subreaper, 0, 0, 0);
        prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    }
    /* Orphans become children of the main thread. If that is this one, it starts nothing else
     * during the run, so its new children can only be orphans. */
    tree->knows_strangers = adopters == 1 && syscall(SYS_gettid) == getpid();
    pthread_mutex_unlock(&adopters_lock);
    add_children_of_thread(&tree->strangers, getpid(), getpid());
    if (tree->strangers.count == PL_MOST_LISTED)
        tree->knows_strangers = false;
}

static bool is_ours(const pl_tree *tree, pid_t child) {
    pid_t session = getsid(child);
    return session == tree->leader ||
           (tree->knows_strangers && session != getsid(0) && !is_listed(&tree->strangers, child));
}

/* Returns whether the process was an orphan of ours that has ended. */
static bool collect(pl_tree *tree, pid_t process) {
    struct rusage usage;
    if (process == tree->leader || wait4(process, NULL, WNOHANG, &usage) != process)
        return false;
    tree->cpu += pl_cpu_seconds(&usage);
    tree->memory = fmax(tree->memory, 1024 * (double)usage.ru_maxrss);
    return true;
}

static void add_living_orphans(pl_tree *tree, pl_process_list *list) {
    pl_process_list children = {0};
    if (tree->adopts)
        add_children_of_thread(&children, getpid(), getpid());
    for (int i = 0; i < children.count; i++)
        if (is_ours(tree, children.ids[i]) && !collect(tree, children.ids[i]))
            add_process(list, children.ids[i]);
}

static void *wait_for_daemon(void *process) {
    waitpid((pid_t)(intptr_t)process, NULL, 0);
    return NULL;
}

/* A child cannot be given away, and would stay a zombie unless some thread waits for it. */
static void wait_in_background(pid_t process) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    void *argument = (void *)(intptr_t)process; // NOLINT(performance-no-int-to-ptr)
    if (pthread_create(&thread, NULL, wait_for_daemon, argument) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void pl_close_tree(pl_tree *tree) {
    if (!tree->adopts)
        return;
    pthread_mutex_lock(&adopters_lock);
    if (--adopters == 0)
        prctl(PR_SET_CHILD_SUBREAPER, host_was_subreaper, 0, 0, 0);
    pthread_mutex_unlock(&adopters_lock);
    pl_process_list orphans = {0};
    add_living_orphans(tree, &orphans);
    for (int i = 0; i < orphans.count; i++)
        wait_in_background(orphans.ids[i]);
}

int pl_inspect_tree(pl_tree *tree, pl_wait_log *log) {
    pl_process_list members = {1, {tree->leader}};
    add_living_orphans(tree, &members);
    add_descendants(&members);
    int copies = 0;
    process_status last = {0}, status;
    for (int i = 0; i < members.count; i++) {
        if (pl_log_waits(log, members.ids[i]) < 2 || !read_status(members.ids[i], &status))
            continue;
        /* The copies are siblings, and so stand together at the end of the list. */
        copies = strcmp(status.name, last.name) == 0 ? copies + 1 : 1;
        last = status;
    }
    return copies;
}

pid_t pl_find_running(pl_tree *tree) {
    pl_process_list members = {1, {tree->leader}};
    add_living_orphans(tree, &members);
    add_descendants(&members);
    /* The state is that of the first thread, which may be waiting for the one that works. */
    pid_t found = 0;
    double most = -1;
    for (int i = 0; i < members.count; i++) {
        process_status status;
        if (read_status(members.ids[i], &status) && (status.state == 'R' || status.threads > 1) &&
            status.cpu > most) {
            found = members.ids[i];
            most = status.cpu;
        }
    }
    return found;
}

static void add_session(pl_tree *tree, pl_process_list *list) {
    DIR *processes = opendir("/proc");
    if (processes == NULL)
        return;
    for (pid_t process; (process = pl_procfs_next_id(processes)) != 0;)
        if (getsid(process) == tree->leader && !collect(tree, process))
            add_process(list, process);
    closedir(processes);
}

/* Sets `has_missed` if a process ended during the search, and so may have left a new orphan. */
static pl_survivors search(pl_tree *tree, bool *has_missed) {
    pl_process_list members = {0};
    double cpu_before = tree->cpu;
    add_living_orphans(tree, &members);
    add_descendants(&members);
    add_session(tree, &members);
    *has_missed = tree->cpu != cpu_before;
    pl_survivors survivors = {0};
    for (int i = 0; i < members.count; i++) {
        process_status status;
        if (!read_status(members.ids[i], &status) || (status.state == 'Z' && status.threads <= 1)) {
            *has_missed = true;
            continue;
        }
        survivors.any = members.ids[i];
        survivors.cpu += status.cpu;
        survivors.waits_for_disk |= status.state == 'D';
        if (status.session == tree->leader)
            memcpy(survivors.in_session, status.name, sizeof status.name);
    }
    return survivors;
}

pl_survivors pl_find_survivors(pl_tree *tree) {
    enum { MOST_SEARCHES = 4 }; /* a zombie whose parent never waits is missed every time */
    pl_survivors survivors = {0};
    bool has_missed = true;
    for (int i = 0; i < MOST_SEARCHES && has_missed && survivors.any == 0; i++)
        survivors = search(tree, &has_missed);
    return survivors;
}
