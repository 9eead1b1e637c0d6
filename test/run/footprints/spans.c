// The copy to the device spans exactly the first to the last byte that the serial loop reads.
// RUN: %execute %s -O2
#include "check.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum { size = 4000 };

void sumLowerTriangle(int n, int *to, const int *from) {
#pragma loopgrid // expect: parallel in=6236 out=160
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int j = 0; j < i; j++) // from[40] to from[1598]
      sum += from[i * n + j];
    to[i] = sum;
  }
}

void sumUpperTriangle(int n, int *to, const int *from) {
#pragma loopgrid // expect: parallel in=6236 out=160
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int j = n - 1; j > i; j--) // from[1] to from[1559]
      sum += from[i * n + j];
    to[i] = sum;
  }
}

void sumBand(int n, int width, int *to, const int *from) {
#pragma loopgrid // expect: parallel in=2000 out=2000
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int j = MAX(0, i - width); j <= MIN(n - 1, i + width); j++)
      sum += from[j];
    to[i] = sum;
  }
}

// Called with a stride of 3, of -3 and of 0.
void gatherStrided(int n, long stride, int *to, const int *from) {
#pragma loopgrid // expect: parallel in=11988 out=6000
  for (int i = 0; i < n; i++)
    to[i] = from[i * stride];
}

void sumGuardedWindow(int h, int w, int *to, const int *from) {
#pragma loopgrid // expect: parallel in=2400 out=2400
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int sum = 0;
      for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
          if (y + dy >= 0 && y + dy < h && x + dx >= 0 && x + dx < w)
            sum += from[(y + dy) * w + x + dx];
      to[y * w + x] = sum;
    }
}

void sumClampedWindow(int h, int w, int *to, const int *from) {
#pragma loopgrid // expect: parallel in=2400 out=2400
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int sum = 0;
      for (int d = -3; d <= 3; d++)
        sum += from[MIN(MAX(y + d, 0), h - 1) * w + MIN(MAX(x - d, 0), w - 1)];
      to[y * w + x] = sum;
    }
}

void applyStencilWithBorder(int h, int w, int *to, const int *from) {
#pragma loopgrid // expect: parallel in=2400 out=2400
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      if (y == 0 || y == h - 1 || x == 0 || x == w - 1)
        to[y * w + x] = from[y * w + x];
      else
        to[y * w + x] = from[(y - 1) * w + x] + from[(y + 1) * w + x] + from[y * w + x - 1];
}

void subtractPeriodic(int n, int *to, const int *from) {
#pragma loopgrid // expect: parallel in=2000 out=2000
  for (int i = 0; i < n; i++)
    to[i] = from[(i + 1) % n] - from[i == 0 ? n - 1 : i - 1];
}

void upsampleArray(int n, int *to, const int *from) {
#pragma loopgrid // expect: parallel in=1004 out=2000
  for (int i = 0; i < n; i++)
    to[i] = from[i / 2] + from[(i + 1) >> 1];
}

void testUnsignedGuards(size_t n, int *to, const int *from) {
#pragma loopgrid // expect: parallel in=2000 out=2000
  for (size_t i = 0; i < n; i++) {
    int sum = 0;
    if (i > 0)
      sum += from[i - 1];
    if (i + 1 < n)
      sum += from[i + 1];
    to[i] = sum;
  }
}

void testZeroTripLoop(int n, size_t start, int *to, const int *from) {
#pragma loopgrid // expect: parallel in=0 out=2000
  for (int i = 0; i < n; i++) {
    int sum = i;
    for (size_t k = start; k < 5; k++)
      sum += from[k];
    to[i] = sum;
  }
}

// The index wraps around to the start of the array.
void testWrappingIndex(unsigned n, unsigned shift, int *to, const int *from) {
#pragma loopgrid // expect: any
  for (unsigned i = 0; i < n; i++)
    if (i + shift < n)
      to[i] = from[i + shift];
}

int main(void) {
  DEFINE_ARRAY(int, a, size, 1);
  DEFINE_ARRAY(int, b, size, 2);
#define RUN_AND_PRINT(call) (call, PRINT_HASH(#call, a, size))
  RUN_AND_PRINT(sumLowerTriangle(40, a, b));
  RUN_AND_PRINT(sumUpperTriangle(40, a, b));
  RUN_AND_PRINT(sumBand(500, 7, a, b));
  RUN_AND_PRINT(gatherStrided(500, 3, a, b));
  RUN_AND_PRINT(gatherStrided(500, -3, a, b + 1497));
  RUN_AND_PRINT(gatherStrided(500, 0, a, b));
  RUN_AND_PRINT(sumGuardedWindow(20, 30, a, b));
  RUN_AND_PRINT(sumClampedWindow(20, 30, a, b));
  RUN_AND_PRINT(applyStencilWithBorder(20, 30, a, b));
  RUN_AND_PRINT(subtractPeriodic(500, a, b));
  RUN_AND_PRINT(upsampleArray(500, a, b));
  RUN_AND_PRINT(testUnsignedGuards(500, a, b));
  RUN_AND_PRINT(testZeroTripLoop(500, (size_t)-1, a, NULL));
  RUN_AND_PRINT(testWrappingIndex(500, -100U, a, b));
}
