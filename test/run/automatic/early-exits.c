// A loop whose exits join only after a later loop, inside a serial loop that launches a nest.
// RUN: %execute %s -O1
#include "check.h"
#include <stdlib.h>

static int sampleTable(const int *table, int state) {
  int count = 0;
  while (state > 10) {
    const int entry = table[state % 100];
    if (entry > 2)
      return count + (int)strtol("7", NULL, 10);
    count += state;
    state -= 9;
  }
  do
    count++;
  while (table[++state % 100] > 0 && count < 50);
  return count - 1;
}

int main(void) {
  DEFINE_ARRAY(int, table, 100, 1);
  DEFINE_ARRAY(int, samples, 30, 2);
#pragma loopgrid
  for (int step = 0; step < 30; step++) {
    samples[step] = sampleTable(table, 3 * step);
    for (int i = 0; i < 100; i++)
      table[i] = (table[i] + i + samples[step]) % 5 - 1;
  }
  PRINT_HASH("drawn", samples, 30);
  PRINT_HASH("table", table, 100);
}
