// Adjacent inner loops are fused if their trip counts are equal and no dependence is reversed.
// RUN: %dump-passes='reorder-loops' | FileCheck %s

// CHECK-LABEL: after reorder-loops: loops=3
// CHECK-NEXT:  loop i
// CHECK-NEXT:    loop j
// CHECK-NEXT:      write c
// CHECK-NEXT:      loop k
void multiply(int n, float c[][64], const float a[][64]) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 64; j++)
      c[i][j] = 0;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < 64; j++)
        c[i][j] += a[k][j];
  }
}

// CHECK-LABEL: after reorder-loops: loops=4
void multiplyFewerColumns(int n, float c[][64], const float a[][64]) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 64; j++)
      c[i][j] = 0;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < 63; j++)
        c[i][j] += a[k][j];
  }
}

// CHECK-LABEL: after reorder-loops: loops=4
void multiplyShifted(int n, float c[][65], const float a[][64]) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 64; j++)
      c[i][j] = 0;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < 64; j++)
        c[i][j + 1] += a[k][j];
  }
}
