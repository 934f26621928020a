/* A stage of a pipeline: stage MS [BLOCKS]. With a number of blocks, it is the first. */
#include "work.h"

#include <stdio.h>

int main(int argc, char **argv) {
    static char block[1 << 16];
    long left = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    while (argc > 2 ? left-- > 0 : fread(block, sizeof block, 1, stdin) == 1) {
        work(strtod(argv[1], NULL)); /* planted: serial */
        if (fwrite(block, sizeof block, 1, stdout) != 1)
            return 1;
    }
}
