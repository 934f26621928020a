/* Escape times, as in kernels/mandelbrot. Without fused operations they are the host's exactly. */
#pragma OPENCL FP_CONTRACT OFF

#define REAL(col) (-2 + 2.5 * ((col) + 0.5) / (double)n)
#define IMAGINARY(row) (1.25 - 1.25 * ((row) + 0.5) / (double)n)

#if FOR_CPU

/* A work-item takes a row. A vector goes on until its last lane has escaped, as a warp does. */
KERNEL draw(global int *out, long n, long most, long first_block) {
    const double offsets[] = {0, 1, 2, 3, 4, 5, 6, 7}, imaginary = IMAGINARY((double)BLOCK);
    for (long col = 0; col < n; col += LANES) {
        lanes real = REAL((double)col + LOAD(offsets)), x = 0, y = 0;
        VECTOR(long) steps = 0, inside = -1;
        for (long step = 0; step < most && (step % 4 != 0 || any(inside)); step++) {
            inside &= x * x + y * y <= 4;
            steps -= inside;
            lanes next_x = x * x - y * y + real;
            y = 2 * x * y + imaginary;
            x = next_x;
        }
        long each[LANES];
        STORE(steps, each);
        for (int lane = 0; lane < LANES && col + lane < n; lane++)
            out[BLOCK * n + col + lane] = each[lane];
    }
}

#else

/* An item for each cell. A group is a patch, whose cells diverge less than a row's would. */
KERNEL draw(global int *out, long n, long most, long first_block) {
    long across = ceil_div(n, ACROSS);
    long row = BLOCK / across * DOWN + ITEM / ACROSS, col = BLOCK % across * ACROSS + ITEM % ACROSS;
    if (row >= n || col >= n)
        return;
    double real = REAL((double)col), imaginary = IMAGINARY((double)row), x = 0, y = 0;
    int steps = 0;
    for (; steps < most && x * x + y * y <= 4; steps++) {
        double next_x = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next_x;
    }
    out[row * n + col] = steps;
}

#endif
