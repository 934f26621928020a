/* Child processes, of which one has more to do. */
#include "work.h"

#include <sys/wait.h>

int main(void) {
    for (int i = 0; i < workers(); i++)
        if (fork() == 0) {
            work(i == 1 ? 400 : 20);
            _exit(0);
        }
    while (wait(NULL) > 0) /* planted: imbalance */
        continue;
}
