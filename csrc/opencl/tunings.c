#include "opencl/tunings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/random.h"

enum { LONGEST_FILE = 1 << 16, LINE = 96 };

static uint64_t hash_text(uint64_t hash, const char *text) {
    return pl_hash_bytes(hash, text, strlen(text));
}

/* The release since which the stored shapes have kept their meaning. */
#define SHAPES_SINCE "0.1.0"

static bool find_file(const pl_cl_limits *limits, char path[PATH_MAX]) {
    uint64_t hash = hash_text(hash_text(hash_text(0, limits->name), limits->driver), SHAPES_SINCE);
    char name[NAME_MAX];
    (void)snprintf(name, sizeof name, "opencl-%016llx.txt", (unsigned long long)hash);
    return pl_cache_path(name, path);
}

/* The end of the file, between two newlines. A crash may have left zeros in it. */
static char *read_tunings(const pl_cl_limits *limits) {
    char path[PATH_MAX], *text = calloc(LONGEST_FILE + 3, 1);
    if (text == NULL)
        return NULL;
    size_t length = 0;
    FILE *file = find_file(limits, path) ? fopen(path, "re") : NULL;
    if (file != NULL) {
        (void)fseek(file, -LONGEST_FILE, SEEK_END); /* it fails, as it may, on a shorter one */
        length = fread(text + 1, 1, LONGEST_FILE, file);
        (void)fclose(file);
    }
    for (size_t i = 0; i < length + 2; i++)
        if (text[i] == '\0')
            text[i] = '\n';
    return text;
}

/* The line starts with a newline, which is written only after a last line that was cut short. */
static void append_to_file(const pl_cl_limits *limits, const char *line) {
    char path[PATH_MAX];
    if (!find_file(limits, path))
        return;
    pl_make_parents(path);
    FILE *file = fopen(path, "a+e");
    if (file != NULL) {
        bool is_cut = fseek(file, -1, SEEK_END) == 0 && fgetc(file) != '\n';
        (void)fseek(file, 0, SEEK_END);
        (void)fputs(is_cut ? line : line + 1, file);
        (void)fclose(file);
    }
}

/* With a newline at each end. */
static const char *write_line(const pl_cl_run *run, pl_cl_class size, pl_cl_shape shape,
                              char line[LINE]) {
    char sides[LINE / 3] = "";
    if (size.rows != run->kernel->tuning_n || size.cols != run->kernel->tuning_n)
        (void)snprintf(sides, sizeof sides, " %dx%d", (int)size.rows, (int)size.cols);
    (void)snprintf(line, LINE, "\n%s %s %s%s: %d %d\n", run->kernel->name,
                   run->kernel->variants[run->variant].name, pl_dtype_names[run->dtype], sides,
                   shape.group, shape.tile);
    return line;
}

/* It looks for each shape's own line, so a damaged file cannot name a shape that does not work. */
const pl_cl_shape *pl_cl_recall_shape(const pl_cl_run *run, pl_cl_class size) {
    pl_cl_device *whole = run->device->whole;
    pthread_mutex_lock(&whole->lock);
    if (whole->tunings == NULL)
        whole->tunings = read_tunings(&whole->limits);
    const pl_cl_shape *found = NULL, *shape = run->kernel->variants[run->variant].shapes;
    for (const char *rest = whole->tunings; rest != NULL && shape->group != 0; shape++) {
        char line[LINE];
        write_line(run, size, *shape, line);
        for (const char *at = strstr(rest, line); at != NULL; at = strstr(rest, line)) {
            found = shape;
            rest = at + 1;
        }
    }
    pthread_mutex_unlock(&whole->lock);
    return found;
}

void pl_cl_remember_shape(const pl_cl_run *run, pl_cl_class size, pl_cl_shape shape) {
    pl_cl_device *whole = run->device->whole;
    char line[LINE], *longer;
    write_line(run, size, shape, line);
    pthread_mutex_lock(&whole->lock);
    if (whole->tunings != NULL && asprintf(&longer, "%s%s", whole->tunings, line + 1) >= 0) {
        free(whole->tunings);
        whole->tunings = longer;
    }
    append_to_file(&whole->limits, line);
    pthread_mutex_unlock(&whole->lock);
}
