// Each form of subscript, including strides that only a run-time check can validate.
// RUN: %execute %s -O0
// RUN: %execute %s -O2 -g
#include "check.h"

enum { rows = 35, columns = 70 };
int fixed[rows][columns];

void testConstantSize(void) {
#pragma loopgrid
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      fixed[i][j] += i * j;
}

void testVariableSize(int n, int m, int a[n][m]) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] += i - j;
}

void testRuntimePitch(int n, int m, int pitch, int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * pitch + j] = a[i * pitch + j] * 3 % 1000 + i;
}

void testUnsignedIndices(unsigned n, size_t m, int *a) {
#pragma loopgrid
  for (unsigned i = 0; i < n; i++) {
    int *row = a + i * m;
    for (size_t j = 0; j < m; j++)
      row[j] += 5;
  }
}

void testRuntimeStride(int n, int stride, int *a) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    a[i * stride] = a[i * stride] * 3 % 1000 + i;
}

void testPointerIncrement(int n, int *to, const int *from) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    *to++ += *from++;
}

// Past 256 iterations the subscript wraps, and elements are visited twice.
void testWrappingIndex(int n, int *a) {
#pragma loopgrid // expect: any
  for (int i = 0; i < n; i++)
    a[(unsigned char)i] = a[(unsigned char)i] * 3 % 1000 + i;
}

int main(void) {
  const int size = rows * columns;
  DEFINE_ARRAY(int, a, size, 1);
  testConstantSize();
  PRINT_HASH("constant size", fixed, rows);
  testVariableSize(rows, columns, (int (*)[columns])a);
  PRINT_HASH("variable size", a, size);
  const int pitches[] = {columns, 50, 49, 1, 0};
  for (int p = 0; p < ARRAY_SIZE(pitches); p++) {
    testRuntimePitch(rows, 50, pitches[p], a);
    PRINT_HASH("pitched", a, size);
  }
  testRuntimePitch(rows, 50, -columns, a + size - columns);
  PRINT_HASH("negative pitch", a, size);
  testUnsignedIndices(rows, columns, a);
  PRINT_HASH("unsigned indices", a, size);
  for (int stride = -2; stride <= 2; stride++) {
    testRuntimeStride(500, stride, a + 1200);
    PRINT_HASH("strided", a, size);
  }
  testPointerIncrement(size, a, fixed[0]);
  PRINT_HASH("walking", a, size);
  testWrappingIndex(200, a);
  testWrappingIndex(700, a);
  PRINT_HASH("wrapping", a, size);
}
