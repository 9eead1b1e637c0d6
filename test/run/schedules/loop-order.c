// The unit-stride loop may be at any depth, and the nest may be deep.
// RUN: %execute %s -O2
#include "check.h"
#include "shapes.h"

void iterateColumnMajor(int rows, int columns, double *b, const double *a) {
#pragma loopgrid
  for (int j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++)
      b[i * columns + j] = 2 * a[i * columns + j] + i;
}

void testFiveLoops(int n, int m, double *b, const double *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int x = 0; x < m; x++)
      for (int j = 0; j < 3; j++)
        for (int k = 0; k < n; k++)
          for (int l = 0; l < 2; l++) {
            const int index = (((i * 3 + j) * n + k) * 2 + l) * m + x;
            b[index] += a[index] * (i + j) - k * l;
          }
}

struct Particle {
  float position[3], speed[3], mass;
};

void advanceParticles(int n, struct Particle *particles) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int c = 0; c < 3; c++)
      particles[i].position[c] += particles[i].speed[c] * particles[i].mass;
}

int main(void) {
  DEFINE_ARRAY(double, a, maxElements, 1);
  DEFINE_ARRAY(double, b, maxElements, 2);
  for (int s = 0; s < ARRAY_SIZE(shapes); s++) {
    iterateColumnMajor(shapes[s].rows, shapes[s].columns, b, a);
    PRINT_HASH("columns first", b, maxElements);
  }
  testFiveLoops(7, 37, b, a);
  testFiveLoops(20, 1, b, a);
  PRINT_HASH("five deep", b, maxElements);
  DEFINE_ARRAY(float, fields, 7 * 777, 3);
  advanceParticles(777, (struct Particle *)fields);
  PRINT_HASH("structs", fields, 7 * 777);
}
