// Updates that sum to zero still access their element when the original body runs.
// RUN: %execute %s -O1
#include "check.h"

enum { n = 300, m = 40 };

static void addAlternatingTerms(int *totals, const int *terms, int *seen) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      if (terms[i * m + j] != 0)
        totals[i] += j % 2 ? 1 : -1;
    seen[i] = 1;
  }
}

int main(void) {
  DEFINE_ARRAY(int, totals, n, 1);
  DEFINE_ARRAY(int, terms, (size_t)n *m, 2);
  DEFINE_ARRAY(int, seen, n, 3);
  addAlternatingTerms(totals, terms, seen);
  PRINT_HASH("apart", totals, n);
  for (int i = 0; i < n * m; i++)
    terms[i] = 1;
  addAlternatingTerms(totals, terms, totals);
  PRINT_HASH("overlapping", totals, n);
}
