/* Many regions, each with some tens of microseconds of work. */
enum { CELLS = 64, ROUNDS = 100 };
static double cells[CELLS];

int main(void) {
    for (int step = 0; step < 800; step++) {
#pragma omp parallel for /* planted: overhead */
        for (int i = 0; i < CELLS; i++)
            for (int round = 0; round < ROUNDS; round++)
                cells[i] = 1 / (cells[i] + 1.5);
    }
    return cells[0] < 0;
}
