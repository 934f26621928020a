/* An ordinary OpenMP program: charges that push each other apart, and their potential along a line.
 *
 *     cc -O2 -g -fopenmp nbody.c -o nbody -lm */
#include <math.h>
#include <stdio.h>

enum { PARTICLES = 4096, STEPS = 8, PROBES = 512 };

typedef struct {
    double x, y;
} vector;

static vector position[PARTICLES], force[PARTICLES];
static double potential[PROBES];

static void place_on_spiral(void) {
    for (int i = 0; i < PARTICLES; i++)
        position[i] = (vector){sqrt(i) * cos(2.4 * i), sqrt(i) * sin(2.4 * i)};
}

static double distance(vector a, vector b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + 0.01);
}

static void find_forces(void) {
#pragma omp parallel for
    for (int i = 0; i < PARTICLES; i++) {
        vector sum = {0, 0};
        for (int j = 0; j < PARTICLES; j++) {
            double r = distance(position[i], position[j]);
            sum.x += (position[i].x - position[j].x) / (r * r * r);
            sum.y += (position[i].y - position[j].y) / (r * r * r);
        }
        force[i] = sum;
    }
}

static void move(void) {
    for (int i = 0; i < PARTICLES; i++) {
        position[i].x += 0.1 * force[i].x;
        position[i].y += 0.1 * force[i].y;
    }
}

static void sample_potential(void) {
    for (int k = 0; k < PROBES; k++)
        for (int j = 0; j < PARTICLES; j++)
            potential[k] += 1 / distance((vector){0.25 * k, 0}, position[j]);
}

int main(void) {
    place_on_spiral();
    for (int step = 0; step < STEPS; step++) {
        find_forces();
        move();
        sample_potential();
    }
    printf("mean potential at the centre: %.6f\n", potential[0] / STEPS);
    return 0;
}
