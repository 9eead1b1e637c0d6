// A kernel's output is formatted as on the host, and precedes the output after the nest.
// RUN: %execute %s -O2
// RUN: %execute %s -O2 -D_FORTIFY_SOURCE=2
#include <stdio.h>

static const char colors[][9] = {"red", "green", "exactly8"};

int main(void) {
  char letters[4] = {'a', 'b', 'c', 'd'}; // no NUL
  for (int chosen = 0; chosen < 3; chosen++) {
    printf("before %d\n", chosen);
#pragma acc parallel loop copyin(letters)
    for (int i = 0; i < 300; i++)
      if (i == chosen * 100) {
        printf("%d %5u %-4x| %hhd %ld %zu %llo %c%%s\n", -i, i, i, (signed char)(i + 100),
               -i * 100000000000L, (size_t)i << 33, 8ULL, 'A' + chosen);
        printf("%f %+.2e %g %a [%*.*f]\n", i / 8.0, i * 1e100, 0.5F, 1.0, 9, chosen - 1, 2.25);
        printf("%s [%8s] %.4s %.*s\n", colors[chosen], i ? "yes" : "no", letters, chosen, letters);
        printf(chosen == 1 ? "%d is one\n" : "%d is not\n", chosen);
        puts("100% plain");
        putchar('0' + chosen);
        printf("\n");
      }
  }

#pragma acc parallel loop
  for (int i = 0; i < 200; i++)
    printf("%s %d\n", "every thread", 7);
  puts("after");
}
