#include "measure/load.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/procfs.h"
#include "base/topology.h"

/* The columns of a line of /proc/stat. */
enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, INTERRUPTS, SOFT_INTERRUPTS, STEAL, COLUMNS };

static void add_processor(char *columns, pl_load *load) {
    double seconds[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        seconds[i] = (double)strtoull(columns, &columns, 10) / (double)sysconf(_SC_CLK_TCK);
    load->processors++;
    load->busy += seconds[USER] + seconds[NICE] + seconds[SYSTEM];
    load->idle += seconds[IDLE] + seconds[IO_WAIT];
    load->stolen += seconds[STEAL];
}

static double read_pressure(void) {
    static const char KEY[] = "total=";
    char text[256];
    const char *total =
        pl_procfs_text("/proc/pressure/cpu", text, sizeof text) ? strstr(text, KEY) : NULL;
    return total == NULL ? NAN : 1e-6 * (double)strtoull(total + strlen(KEY), NULL, 10);
}

bool pl_read_load(int confine, pl_load *load) {
    pl_places places;
    pl_find_places(&places);
    cpu_set_t wanted;
    CPU_ZERO(&wanted);
    for (int i = 0; i < places.count && (confine == 0 || i < confine); i++)
        CPU_SET(places.cpu[i], &wanted);

    FILE *file = fopen("/proc/stat", "re");
    if (file == NULL)
        return false;
    *load = (pl_load){.pressure = read_pressure()};
    for (char line[256]; fgets(line, sizeof line, file) && strncmp(line, "cpu", 3) == 0;) {
        char *columns = line + 3;
        if (!isdigit((unsigned char)*columns))
            continue;
        unsigned long processor = strtoul(columns, &columns, 10);
        if (processor < CPU_SETSIZE && CPU_ISSET(processor, &wanted))
            add_processor(columns, load);
    }
    (void)fclose(file);
    return load->processors > 0;
}
