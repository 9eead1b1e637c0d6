// Stencils, whose adjacent iterations reuse loads.
// RUN: %execute %s -O3
#include "check.h"
#include "shapes.h"
#include <math.h>

double applyFivePoint(int n, int m, double *b, const double *a) {
  double change = 0;
#pragma loopgrid
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++) {
      const int p = i * m + j;
      b[p] = 0.25 * (a[p - m] + a[p + m] + a[p - 1] + a[p + 1]);
      change = fmax(change, fabs(b[p] - a[p]) + i);
    }
  return change;
}

void applyPeriodic(int n, int m, double *b, const double *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[i * m + j] = a[(i + 1) % n * m + j] - a[i * m + (j == 0 ? m - 1 : j - 1)];
}

void applyStar(int n, int m, int p, double b[n][m][p], double a[n][m][p]) {
#pragma loopgrid
  for (int i = 2; i < n - 2; i++)
    for (int j = 1; j < m - 1; j++)
      for (int k = 1; k < p - 1; k++)
        b[i][j][k] = a[i - 2][j][k] + 2 * a[i - 1][j][k] + 3 * a[i + 1][j][k] + 4 * a[i + 2][j][k] +
                     5 * a[i][j - 1][k] + 6 * a[i][j + 1][k] + a[i][j][k - 1] - a[i][j][k + 1];
}

void relaxRedBlack(int n, int m, int color, double *a) {
#pragma loopgrid // expect: parallel-or-cpu
  for (int i = 1; i < n - 1; i++)
    for (int j = 1 + (i + color) % 2; j < m - 1; j += 2)
      a[i * m + j] = a[(i - 1) * m + j] + a[(i + 1) * m + j] - a[i * m + j - 1] - a[i * m + j + 1];
}

void blurImage(int n, int m, unsigned char *b, const unsigned char *a) {
#pragma loopgrid
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      b[i * m + j] += a[i * m + j - m] + a[i * m + j - 1] + 3 * a[i * m + j] + a[i * m + j + 1];
}

void applyFilter(int n, double *b, const double *a, const double *taps) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = 0; k < 31; k++)
      sum += taps[k] * a[i + k];
    b[i] = sum;
  }
}

int main(void) {
  DEFINE_ARRAY(double, a, maxElements, 1);
  DEFINE_ARRAY(double, b, maxElements, 2);
  for (int s = 0; s < ARRAY_SIZE(shapes); s++) {
    printf("change %g\n", applyFivePoint(shapes[s].rows, shapes[s].columns, b, a));
    PRINT_HASH("five point", b, maxElements);
    applyPeriodic(shapes[s].rows, shapes[s].columns, b, a);
    PRINT_HASH("periodic", b, maxElements);
  }
  DEFINE_ARRAY(unsigned char, image, maxElements, 3);
  DEFINE_ARRAY(unsigned char, blurred, maxElements, 4);
  for (int columns = 2047; columns <= 2049; columns++) { // long enough for alignment offsets
    blurImage(7, columns, blurred, image);
    PRINT_HASH("blur", blurred, maxElements);
  }
  applyStar(15, 11, 70, (void *)b, (void *)a);
  applyStar(5, 40, 4, (void *)b, (void *)a);
  PRINT_HASH("star", b, maxElements);
  applyFilter(5001, b, a, a + 9000);
  PRINT_HASH("filter", b, maxElements);
  relaxRedBlack(20, 301, 0, a);
  relaxRedBlack(20, 301, 1, a);
  PRINT_HASH("red and black", a, maxElements);
}
