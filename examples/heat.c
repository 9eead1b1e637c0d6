// Heat diffusion on a plate. The pragma is on the time loop, so the arrays stay on the device.
// Usage: heat [SIDE [STEPS]]
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = argc > 1 ? strtol(argv[1], NULL, 10) : 1024,
            steps = argc > 2 ? strtol(argv[2], NULL, 10) : 1000;
  double *u = calloc((size_t)n * n, sizeof *u), *next = calloc((size_t)n * n, sizeof *next);
  u[n / 2 * n + n / 2] = 1000;

#pragma loopgrid
  for (int step = 0; step < steps; step++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        const int p = y * n + x;
        next[p] = u[p] + 0.2 * (u[p - 1] + u[p + 1] + u[p - n] + u[p + n] - 4 * u[p]);
      }
    double *old = u;
    u = next;
    next = old;
  }

  printf("the centre has cooled to %g\n", u[n / 2 * n + n / 2]);
  free(u);
  free(next);
}
