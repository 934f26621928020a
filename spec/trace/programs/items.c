/* One dynamic loop, whose items take far less than a turn of the tracer does. */
int main(void) {
    double sum = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
    for (int i = 0; i < 300000; i++) {
        double x = i;
        for (int round = 0; round < 30; round++)
            x = 1 / (x + 1.5);
        sum += x;
    }
    return sum < 0;
}
