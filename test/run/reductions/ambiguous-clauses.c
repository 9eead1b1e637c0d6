// An accumulation whose operator neither the IR nor the clauses determine keeps its loop serial.
// RUN: %execute %s -O2
#include <math.h>
#include <stdio.h>

enum { count = 1000 };
static float x[count];

int main(void) {
  for (int i = 0; i < count; i++)
    x[i] = i == 20 ? NAN : (float)(i % 37);
  float smallest = 100, largest = -INFINITY;
#pragma acc parallel loop reduction(max : largest) reduction(min : smallest) // expect: serial
  for (int i = 0; i < count; i++) {
    smallest = smallest <= x[i] || isnan(smallest) ? smallest : x[i];
    largest = largest >= x[i] || isnan(largest) ? largest : x[i];
  }
  printf("%d %d\n", !!isnan(smallest), !!isnan(largest));
}
