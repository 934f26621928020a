/* It never ends: it waits for itself, or with an argument spins. */
#include "work.h"

int main(int argc, char **argv) {
    (void)argv;
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    for (volatile int count = argc; count > 1;)
        continue;
    pthread_mutex_lock(&mutex);
    pthread_mutex_lock(&mutex);
}
