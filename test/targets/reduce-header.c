// The headers are clean in old and new C and C++, and a reduction keeps its operand's type.
// DEFINE: %{flags} = -fsyntax-only -Wall -Wextra -pedantic -I%build/include -Xclang -verify %s
// RUN: %clang -std=c99 %{flags}
// RUN: %clang -std=c23 %{flags}
// RUN: %clangxx -x c++ -std=c++11 %{flags}
#include <loopgrid/reduce.h>

char keepsType[sizeof loopgrid_wave_reduce(LOOPGRID_ADD, (short)1) == sizeof(short) ? 1 : -1];

double useReductions(const float x, unsigned char c) {
  return loopgrid_block_reduce(LOOPGRID_OR, x) + loopgrid_active_lanes_reduce(LOOPGRID_BIT_XOR, c) +
         loopgrid_wave_reduce(LOOPGRID_BIT_OR, x); // expected-error {{needs an integer}}
} // expected-note@loopgrid/reduce.h:* {{diagnose_if}}
