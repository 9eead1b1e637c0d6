// The file ends within the statement of a directive in a constexpr function.
// RUN: not %loopgrid-c++ -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=undeclared
// clang-format off
// CHECK: truncated-constexpr.cpp:{{[0-9]+}}:{{[0-9]+}}: error: expected
constexpr void fillArray(int *values) {
#pragma loopgrid
  for (int i = 0; i < 10; i++) {
