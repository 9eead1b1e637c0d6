// Unit-stride loops at every boundary size and alignment, whose accesses may be vectorized.
// RUN: %execute %s -O3
#include "check.h"

void computeTriad(int n, float *a, const float *b, const float *c) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    a[i] = b[i] + 3 * c[i];
}

double computeDot(int n, const double *a, const double *b) {
  double sum = 0;
#pragma loopgrid
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

void updateMixedWidths(int first, int n, uint8_t *bytes, double *wide, const short *half) {
#pragma loopgrid
  for (int i = first; i < n; i++) {
    bytes[i] += half[i];
    wide[i] = bytes[i] * 2;
  }
}

void addReversed(int n, float *a, const float *b) {
#pragma loopgrid
  for (int i = n - 1; i >= 0; i--)
    if (b[n - 1 - i] > 3)
      a[i] += b[n - 1 - i];
}

int main(void) {
  enum { size = 4200 };
  DEFINE_ARRAY(float, a, size, 1);
  DEFINE_ARRAY(float, b, size, 2);
  DEFINE_ARRAY(float, c, size, 3);
  DEFINE_ARRAY(double, x, size, 4);
  DEFINE_ARRAY(double, y, size, 5);
  DEFINE_ARRAY(uint8_t, bytes, size, 6);
  DEFINE_ARRAY(short, half, size, 7);
  for (int e = 0; e < ARRAY_SIZE(boundarySizes); e++)
    for (int shift = 0; shift <= 1; shift++) {
      const int n = boundarySizes[e], offset = shift * (1 + e % 3);
    // With the whole arrays present, a pointer's offset is the same on the device.
#pragma acc data copy(a[0 : size], y[0 : size], bytes[0 : size])                                   \
    copyin(b[0 : size], c[0 : size], x[0 : size], half[0 : size])
      {
        computeTriad(n, a + (e % 2) * offset, b + offset, c);
        addReversed(n, a + offset, b);
        updateMixedWidths(offset, n, bytes, y, half);
        printf("dot of %d at %d: %.0f\n", n, offset, computeDot(n, x + offset, y));
      }
      PRINT_HASH("floats", a, size);
      PRINT_HASH("bytes", bytes, size);
    }
}
