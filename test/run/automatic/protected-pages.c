// Copies access only the bytes that the serial loop would. The other pages are protected.
// RUN: %execute %s -O2
#include "check.h"
#include <sys/mman.h>
#include <unistd.h>

int pageLength; // in elements

/// Maps one page per letter of `layout`: `w` is writable, `r` read-only and `-` inaccessible.
int *mapPages(const char *layout, int pages) {
  const size_t bytes = pageLength * sizeof(int);
  int *a = mmap(NULL, pages * bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  FILL_ARRAY(a, pages * pageLength, pages);
  for (int p = 0; p < pages; p++)
    if (layout[p] != 'w')
      mprotect(a + p * pageLength, bytes, layout[p] == 'r' ? PROT_READ : PROT_NONE);
  return a;
}

void addGuardedNeighbors(int n, int *to, const int *from) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    to[i] = (i > 0 ? from[i - 1] : 0) + (i < n - 1 ? from[i + 1] : 0);
}

void copyMasked(int n, int *to, const int *from, const int *mask) {
#pragma loopgrid // expect: parallel-or-cpu
  for (int i = 0; i < n; i++)
    if (mask[i])
      to[i] = from[i] * 2;
}

void addOptionalInput(int n, int *a, const int *extra) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    a[i] += extra ? extra[i] : 1;
}

void updateAroundGaps(int rows, int columns, int pitch, int *a) {
#pragma loopgrid
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      a[i * pitch + j] += i + j;
}

void readAroundGaps(int rows, int columns, int pitch, int *to, const int *from) {
#pragma loopgrid // expect: parallel-or-cpu
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      to[i * columns + j] = from[i * pitch + j];
}

int main(void) {
  pageLength = (int)(sysconf(_SC_PAGESIZE) / sizeof(int));
  int *guarded = mapPages("-r-", 3) + pageLength, *out = mapPages("-www-", 5) + pageLength;
  addGuardedNeighbors(pageLength, out, guarded);
  PRINT_HASH("guarded neighbors", out, 3 * pageLength);

  int *mask = calloc(3 * pageLength, sizeof(int)), *striped = mapPages("wrw", 3);
  for (int i = 0; i < pageLength; i += 3)
    mask[i] = 1;
  copyMasked(2 * pageLength, striped, guarded, mask);
  mask[3 * pageLength - 1] = 1;
  copyMasked(3 * pageLength, striped, out, mask);
  PRINT_HASH("guarded by data", striped, 3 * pageLength);

  addOptionalInput(pageLength, out, NULL);
  addOptionalInput(pageLength, out, guarded);
  PRINT_HASH("optional input", out, 3 * pageLength);
  updateAroundGaps(2, pageLength, 2 * pageLength, striped);
  PRINT_HASH("gaps to keep", striped, 3 * pageLength);
  readAroundGaps(3, pageLength, 2 * pageLength, out, mapPages("r-r-r", 5));
  PRINT_HASH("gaps to skip", out, 3 * pageLength);
}
