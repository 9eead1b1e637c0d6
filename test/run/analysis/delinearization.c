// Subscripts are delinearized from flat offsets. If rows overlap, the serial loop runs.
// RUN: %execute %s -O2
#include "check.h"

static void updateRows(int n, int m, int pitch, int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * pitch + j] = 2 * a[i * pitch + j] + i;
}

static void updateOverlappingRows(int n, int m, int pitch, int *a) {
#pragma loopgrid // expect: serial
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * pitch + j] = 2 * a[i * pitch + j] + i;
}

static void updateInterior(int n, int m, int l, int *a) {
#pragma loopgrid
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++)
      for (int k = 1; k <= l; k++)
        a[(i * (m + 2) + j) * (l + 2) + k] += i - j + k;
}

static void updateStrided(int n, int m, int si, int sj, int *a) {
#pragma loopgrid // expect: parallel launches=2
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * si + j * sj] += i * j;
}

static void sweepBackwards(int n, int m, int a[n][m]) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    a[i][m - 1] = i;
    for (int j = m - 2; j >= 0; j--)
      a[i][j] += a[i][j + 1];
  }
}

static void copyToUpperTriangle(int n, int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      a[j * n + i] = a[i * n + j];
}

static void relaxRedBlack(int n, int color, int *a) {
#pragma loopgrid
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      if ((i + j) % 2 == color)
        a[i * n + j] =
            a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1] + a[i * n + j + 1];
}

static void updateCollapsed(int n, int m, int *a) {
#pragma loopgrid
  for (int index = 0; index < n * m; index++) {
    int i = index / m, j = index % m;
    a[i * m + j] += i - j;
  }
}

static void scanTiles(int n, int tile, int *a) {
#pragma loopgrid
  for (int start = 0; start < n; start += tile)
    for (int i = start + 1; i < (start + tile < n ? start + tile : n); i++)
      a[i] += a[i - 1];
}

int main(void) {
  enum { size = 4000 };
  DEFINE_ARRAY(int, a, size, 1);
  updateRows(50, 37, 41, a);
  PRINT_HASH("rows", a, size);
  updateOverlappingRows(50, 37, 36, a);
  PRINT_HASH("overlapping rows", a, size);
  updateInterior(9, 11, 13, a);
  PRINT_HASH("haloed", a, size);
  updateStrided(40, 30, 70, 2, a);
  updateStrided(40, 30, 3, 125, a);
  PRINT_HASH("strided", a, size);
  sweepBackwards(200, 19, (int (*)[19])a);
  PRINT_HASH("backwards", a, size);
  copyToUpperTriangle(61, a);
  PRINT_HASH("mirror", a, size);
  relaxRedBlack(61, 1, a);
  PRINT_HASH("red and black", a, size);
  updateCollapsed(53, 47, a);
  PRINT_HASH("flattened", a, size);
  scanTiles(size - 3, 12, a);
  PRINT_HASH("tiles", a, size);
}
