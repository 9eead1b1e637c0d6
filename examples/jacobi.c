// Solves Laplace's equation on a square by Jacobi iteration, with OpenACC directives.
// Usage: jacobi [SIDE [STEPS]]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = argc > 1 ? strtol(argv[1], NULL, 10) : 1024,
            steps = argc > 2 ? strtol(argv[2], NULL, 10) : 500;
  double *current = calloc((size_t)n * n, sizeof *current),
         *next = calloc((size_t)n * n, sizeof *next);
  for (int j = 0; j < n; j++)
    current[j] = 1;

  double change = 1;
  int step = 0;
#pragma acc data copy(current[0 : n * n]) create(next[0 : n * n])
  for (; step < steps && change > 1e-6; step++) {
    change = 0;
#pragma acc parallel loop collapse(2) reduction(max : change)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        const int p = i * n + j;
        next[p] = 0.25 * (current[p - n] + current[p + n] + current[p - 1] + current[p + 1]);
        change = fmax(change, fabs(next[p] - current[p]));
      }
#pragma acc parallel loop collapse(2)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        current[i * n + j] = next[i * n + j];
  }

  printf("after %d steps the largest change is %g\n", step, change);
  printf("the value next to the hot edge is %g\n", current[n + n / 2]);
  free(current);
  free(next);
}
