// A write-only array is not copied to the device, and its unwritten bytes are preserved.
// RUN: %execute %s -O2
#include "check.h"
#include <string.h>

enum { size = 6000 };

struct Point {
  int x, y, z;
};

void fillInterior(int h, int w, int *to) {
#pragma loopgrid // expect: parallel in=0
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      to[y * w + x] = y - x;
}

void fillBox(int n, int to[][n][n]) {
#pragma loopgrid // expect: parallel in=0
  for (int z = 2; z < 9; z++)
    for (int y = 1; y < 8; y++)
      for (int x = n - 2; x > 0; x -= 2)
        to[z][y][x] = z + y + x;
}

void fillBackwards(int n, int stride, int *to) {
#pragma acc parallel loop // expect: parallel in=0
  for (int i = 0; i < n; i++)
    to[i * stride] = i;
}

void writeAllFields(int n, struct Point *to) {
#pragma loopgrid // expect: parallel in=0 out=6000
  for (int i = 0; i < n; i++) {
    to[i].z = i;
    int sum = 0;
    for (int k = 0; k < i % 5; k++)
      sum += k * i;
    to[i].x = sum;
    to[i].y = -i;
  }
}

void writeSomeFields(int n, struct Point *to) {
#pragma loopgrid // expect: parallel in=0
  for (int i = 0; i < n; i++) {
    to[i].x = i;
    to[i].z = 2 * i;
  }
}

void writeBothEdges(int h, int w, int *to) {
#pragma loopgrid // expect: parallel in=0
  for (int y = 0; y < h; y++) {
    to[y * w] = 77;
    to[y * w + w - 1] = 88;
  }
}

void writeInBothBranches(int n, int *to, const int *from) {
#pragma loopgrid // expect: parallel in=2000 out=2000
  for (int i = 0; i < n; i++)
    if (from[i] > 4) {
      to[i] = 100 / (from[i] - 4);
    } else {
      to[i] = 0;
      for (int k = 0; k < from[i]; k++)
        to[i] += k * i;
    }
}

void clearRows(int h, int w, int pitch, int *to) {
#pragma acc parallel loop // expect: parallel in=0
  for (int y = 0; y < h; y++)
    memset(to + y * pitch, y, w * sizeof(int));
}

void fillTriangle(int n, int *to) {
#pragma loopgrid // expect: parallel-or-cpu
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      to[i * n + j] = i * j;
}

int main(void) {
  DEFINE_ARRAY(int, a, size, 1);
  DEFINE_ARRAY(int, b, size, 2);
#define RUN_AND_PRINT(call) (call, PRINT_HASH(#call, a, size))
  RUN_AND_PRINT(fillInterior(30, 40, a));
  RUN_AND_PRINT(fillBox(16, (int (*)[16][16])a));
  RUN_AND_PRINT(fillBackwards(500, -7, a + 5000));
  RUN_AND_PRINT(writeAllFields(500, (struct Point *)a));
  RUN_AND_PRINT(writeSomeFields(900, (struct Point *)a));
  RUN_AND_PRINT(writeBothEdges(300, 19, a));
  RUN_AND_PRINT(writeInBothBranches(500, a, b));
  RUN_AND_PRINT(clearRows(300, 11, 17, a));
  RUN_AND_PRINT(fillTriangle(60, a));
}
