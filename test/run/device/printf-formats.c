// A kernel's printf takes glibc's formats and returns the length.
// RUN: %execute %s -O2
// RUN: %execute %s -O0
#include <errno.h>
#include <stdio.h>
#include <wchar.h>

// Clang does not know all of glibc's conversions.
#pragma clang diagnostic ignored "-Wformat"

int main(void) {
  int length = -1;
#pragma acc serial copy(length)
  {
    printf("%2$d %1$d ", 1, 2);
    length = printf("%b ", 5);
  }
  printf("%d\n", length);

  int results[8] = {0}, counts[300] = {0};
  signed char narrowCounts[2] = {-1, -1};
  char letters[4] = {'a', 'b', 'c', 'd'}; // no NUL
  errno = ENOENT;
#pragma acc parallel loop copy(results, counts, narrowCounts) copyin(letters)
  for (int i = 0; i < 300; i++)
    if (i == 123) {
      results[0] = printf("%3$*1$.*2$f|%4$.3s|%4$.*2$s|%1$d\n", 9, 2, i / 8.0, letters);
      results[1] = printf("%#B %'d %Id %qd %Zu %5%|%0*d|%y\n", i, i, i, -1LL, (size_t)i, 0, i);
      results[2] = printf("%ls %.2S %lc %C %m\n", L"wide", L"wide", (wint_t)'w', (wint_t)'c');
      long privateCount = -1;
      printf("%p %s %.2s%n|%hhn|%ln\n", NULL, (char *)NULL, letters, &counts[i], narrowCounts,
             &privateCount);
      results[3] = (int)privateCount;
      results[4] = puts("line");
      results[5] = putchar(256 + '\n');
      results[6] = printf("%700d%c|\n", i, 0);
      results[7] = printf("%lc", (wint_t)0x20ac); // not in the C locale
    }
  for (int i = 0; i < 8; i++)
    printf("%d ", results[i]);
  printf("%d %d %d\n", counts[123], narrowCounts[0], narrowCounts[1]);

  // One thread of a team prints, and all of them use the result.
  static int lengths[16][512];
#pragma acc parallel loop gang
  for (int row = 0; row < 16; row++) {
    const int rowLength = row == 9 ? printf("row %d\n", row) : 1;
#pragma acc loop vector
    for (int column = 0; column < 512; column++)
      lengths[row][column] = rowLength + column;
  }
  printf("%d\n", lengths[9][300]);
}
