// A failure in a kernel ends the program and reports its line. An unreached one has no effect.
// RUN: %loopgrid-c++ -O1 %s -o %t -fplugin-arg-loopgrid-targets=cpu,sim32,gfx1100,sm_80
// RUN: export LOOPGRID_DEVICE=sim32 && ulimit -c 0
// RUN: LOOPGRID_TRACE=1 %t 0 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: not --crash %t 1 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: not %t 2 2>&1 | FileCheck %s --check-prefix=THROW
// RUN: LOOPGRID_DEVICE=cpu not %t 2 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: not %t 3 2>&1 | FileCheck %s --check-prefix=AT
// RUN: not --crash %t 4 2>&1 | FileCheck %s --check-prefix=ABORT
// RUN: %t 5 2>&1 | FileCheck %s --check-prefix=EXIT
// RUN: not --crash %t 6 2>&1 | FileCheck %s --check-prefix=TRAP
// RUN: not --crash %t 7 2>&1 | FileCheck %s --check-prefix=SKIPPED
#include <array>
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

int computeTerm(int i, int mode) {
  // ASSERT: failures.cpp:[[@LINE+1]]: int computeTerm(int, int): Assertion `mode % 100 != 1' failed.
  assert(mode % 100 != 1);
  if (mode == 2)
    // THROW: failures.cpp:[[@LINE+1]]: an exception was thrown
    throw std::range_error("at " + std::to_string(i));
  if (mode == 4) {
    // ABORT-DAG: giving up at 700
    std::printf("giving up at %d\n", i);
    std::abort(); // ABORT-DAG: failures.cpp:[[@LINE]]: 'abort' was called
  }
  if (mode == 5) {
    std::fprintf(stderr, "bad %d\n", i);
    std::exit(0); // EXIT: bad 700
  }
  if (mode == 6)
    __builtin_trap(); // TRAP: failures.cpp:[[@LINE]]: a trap was reached
  if (mode == 7) {
    std::perror("step");
    std::abort(); // SKIPPED: failures.cpp:[[@LINE]]: 'abort' was called, after code that a GPU cannot run
  }
  const std::array<int, 3> table{1, 2, 3};
  return table.at(mode); // AT: failures.cpp:[[@LINE]]: 'std::__throw_out_of_range_fmt' was called
}

int main(int, char **argv) {
  const int mode = argv[1][0] - '0';
  int sum = 0;
  // CPU: failures.cpp:[[@LINE+3]]: an exception was thrown: at 700
  // NONE: launch {{.*}}failures.cpp:[[@LINE+2]] device=sim32
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < 1000; i++)
    sum += computeTerm(i, i == 700 ? mode : 0);
  std::printf("sum %d\n", sum); // NONE: sum 1000
}
