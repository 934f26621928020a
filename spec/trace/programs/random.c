/* Each call takes a lock inside libc. */
#include <stdlib.h>

int main(void) {
#pragma omp parallel for
    for (int i = 0; i < 10000000; i++)
        (void)random();
}
