#include "recorder/make.h"

#include <dirent.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "recorder/hooks.h"
#include "recorder/log.h"

/* A make that can load objects exports all its names. The first two are its documented interface.
 */
#define FROM_MAKE extern __attribute__((weak, visibility("default")))
FROM_MAKE void gmk_eval(const char *text, const void *place);
FROM_MAKE char *gmk_expand(const char *text);
FROM_MAKE void print_file_data_base(void);
FROM_MAKE char *starting_directory;

PL_DECLARE_NEXT(fopen)
PL_DECLARE_NEXT(fopen64)
PL_DECLARE_NEXT(opendir)

static enum { UNWATCHED, STARTING, READING } stage;

bool pl_is_make(void) {
    return gmk_eval != NULL && gmk_expand != NULL && print_file_data_base != NULL &&
           &starting_directory != NULL;
}

bool pl_watch_make(void) {
    stage = pl_is_make() ? STARTING : UNWATCHED;
    return stage == STARTING;
}

/* By the time it looks for a makefile, make has its folder and can take variables. Unlike $@,
 * $(value @) raises no warning outside a recipe. $% is the member of an archive. */
static void before_opening(void) {
    if (stage == STARTING && starting_directory != NULL) {
        stage = READING;
        gmk_eval("export " PL_TARGET_VARIABLE " = $(value @)$(if $(value %),($(value %)))", NULL);
        gmk_eval("export " PL_SOURCE_VARIABLE " = $(value <)", NULL);
    }
}

PL_HOOK FILE *fopen(const char *filename, const char *modes) {
    before_opening();
    return NEXT(fopen)(filename, modes);
}

PL_HOOK FILE *fopen64(const char *filename, const char *modes) {
    before_opening();
    return NEXT(fopen64)(filename, modes);
}

PL_HOOK DIR *opendir(const char *name) {
    before_opening();
    return NEXT(opendir)(name);
}

/* What make allocates here is left to the end of its process. */
static void print_rules(void) {
    static const char *const QUESTIONS[] = {"$(MAKE_VERSION)", "$(CURDIR)",
                                            "$(or $(value MAKECMDGOALS),$(.DEFAULT_GOAL))"};
    for (size_t i = 0; i < sizeof QUESTIONS / sizeof *QUESTIONS; i++)
        (void)printf("%s%c", gmk_expand(QUESTIONS[i]), '\0');
    (void)setlocale(LC_ALL, "C");
    print_file_data_base();
}

void pl_log_make_rules(void) {
    char *text;
    size_t length;
    FILE *former = stdout, *memory = stage == READING ? open_memstream(&text, &length) : NULL;
    if (memory == NULL)
        return;
    int64_t start = pl_event_time(), cpu = pl_nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID);
    stdout = memory;
    print_rules();
    stdout = former;
    bool is_whole = fclose(memory) == 0;
    cpu = pl_nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    if (is_whole)
        pl_log_event(&(pl_event){"rules", pl_event_time(), .numbers = {start, cpu},
                                 .parts = {{text, length + 1}}});
    free(text);
}
