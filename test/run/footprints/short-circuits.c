// The serial loop stops reading once a logical reduction short-circuits; a parallel one does not.
// RUN: %execute %s -O1
#include "check.h"

#include <sys/mman.h>

enum { rows = 40, n = 300 };

// The global maximum comes early, but every thread loads the name of its own partial maximum.
static void findNameOfMax(const int *scores, const int *names, int count) {
  int best = 0, name = -1;
#pragma loopgrid
  for (int i = 0; i < count; i++)
    if (scores[i] > best) {
      best = scores[i];
      name = names[i];
    }
  printf("best %d is %d\n", best, name);
}

static void findEnd(const char *text, int maxLength) {
  int ended = 0;
#pragma loopgrid // expect: parallel
  for (int i = 0; i < maxLength; i++)
    ended = ended || text[i] == 0;
  printf("ended %d\n", ended);
}

static void followPointers(int *const *pointers, int count) {
  int found = 0;
#pragma loopgrid // expect: serial
  for (int i = 0; i < count; i++)
    found = found || *pointers[i] >= 0;
  printf("found %d\n", found);
}

static void reduceWithClause(const int *values, const int *indices, int count) {
  int found = 0;
#pragma acc parallel loop reduction(|| : found)
  for (int i = 0; i < count; i++)
    found = found || values[indices[i] * 100 + i % 100] > 8;
  printf("declared %d\n", found);
}

int main(void) {
  DEFINE_ARRAY(int, a, (size_t)rows *n, 1);
  DEFINE_ARRAY(int, marks, rows, 2);
  int any = 0, all = 1;
#pragma loopgrid
  for (int i = 0; i < rows * n; i++) {
    any = any || a[i] > 8;
    all = all && a[i] > 1;
  }
  printf("any %d, all %d\n", any, all);
#pragma loopgrid
  for (int row = 0; row < rows; row++) {
    int found = 0;
    for (int i = 0; i < n; i++)
      found = found || a[row * n + i] * i == 18;
    if (found)
      marks[row] = 0;
  }
  PRINT_HASH("marks", marks, rows);

  DEFINE_ARRAY(int, names, (size_t)rows *n, 3);
  findNameOfMax(a, names, rows * n);
  reduceWithClause(a, names, rows * n);
  char *page = mmap(NULL, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(page, 1 << 16, PROT_READ);
  findEnd(page, 1 << 16);
  findEnd(page, 1 << 20);
  int *pointers[n] = {a};
  followPointers(pointers, n);
}
