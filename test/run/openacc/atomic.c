// Each form of `atomic update`, with many iterations contending for few elements.
// RUN: %execute %s -O0
// RUN: %execute %s -O3
#include "check.h"

void testIntegers(int n, const int *key, int *cells) {
#pragma acc parallel loop copyin(key[0 : n]) copy(cells[0 : 80])
  for (int i = 0; i < n; i++) {
#pragma acc atomic update
    cells[key[i]]++;
#pragma acc atomic
    --cells[10 + key[i]];
#pragma acc atomic update
    cells[20 + key[i]] += i;
#pragma acc atomic update
    cells[30 + key[i]] = cells[30 + key[i]] - i;
#pragma acc atomic update
    cells[40 + key[i]] = i + cells[40 + key[i]];
#pragma acc atomic update
    cells[50 + key[i]] |= 1 << i % 20;
#pragma acc atomic update
    cells[60 + key[i]] &= ~(1 << i % 3);
#pragma acc atomic update
    cells[70 + key[i]] ^= i * 77;
  }
}

void testOtherTypes(int n, const int *key, float *f, double *d, uint64_t *wide, uint8_t *narrow) {
#pragma acc parallel loop copyin(key[0 : n]) copy(f[0 : 10], d[0 : 10], wide[0 : 10])              \
    copy(narrow[0 : 10])
  for (int i = 0; i < n; i++) {
#pragma acc atomic update
    f[key[i]] += i % 5;
#pragma acc atomic update
    d[key[i]] -= i;
#pragma acc atomic update
    wide[key[i]] *= 2 * i + 1;
#pragma acc atomic update
    narrow[key[i]] += 3;
  }
}

int testScalar(int n, const int *key) {
  int count = 5;
#pragma acc parallel loop copyin(key[0 : n]) copy(count)
  for (int i = 0; i < n; i++)
    if (key[i] > 4) {
#pragma acc atomic update
      count++;
    }
  return count;
}

int main(void) {
  const int n = 1500;
  DEFINE_ARRAY(int, key, n, 1);
  DEFINE_ARRAY(int, cells, 80, 2);
  testIntegers(n, key, cells);
  PRINT_HASH("integers", cells, 80);
  DEFINE_ARRAY(float, f, 10, 3);
  DEFINE_ARRAY(double, d, 10, 4);
  DEFINE_ARRAY(uint64_t, wide, 10, 5);
  DEFINE_ARRAY(uint8_t, narrow, 10, 6);
  testOtherTypes(n, key, f, d, wide, narrow);
  PRINT_HASH("float", f, 10);
  PRINT_HASH("double", d, 10);
  PRINT_HASH("wide", wide, 10);
  PRINT_HASH("narrow", narrow, 10);
  printf("scalar %d\n", testScalar(n, key));
}
