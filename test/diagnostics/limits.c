// A nest that exceeds a limit gets a warning that says where it runs instead.
// RUN: %loopgrid-cc -fplugin-arg-loopgrid-targets=cpu,sim32 -Xclang -verify -S -emit-llvm %s -o /dev/null

#define TEN(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define HUNDRED(each, n) TEN(each, n##0) TEN(each, n##1) TEN(each, n##2) TEN(each, n##3) TEN(each, n##4) TEN(each, n##5) TEN(each, n##6) TEN(each, n##7) TEN(each, n##8) TEN(each, n##9)
#define ALL(each) HUNDRED(each, 1) HUNDRED(each, 2) HUNDRED(each, 3) HUNDRED(each, 4) HUNDRED(each, 5)
#define DECLARE(n) const unsigned value##n = getNextValue();
#define USE(n) a[i] = a[i] * a[i] + value##n;

unsigned getNextValue(void);

void useManyInvariants(unsigned *a) { // NOLINT(readability-function-size)
  ALL(DECLARE)
#pragma acc parallel loop
  for (int i = 0; i < 300; i++) { // expected-warning {{more than 480 kernel arguments}}
    ALL(USE)
  }
}

void modifyLoopBound(int n, int *a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) // expected-warning {{trip count is not computable}}
    n -= a[i];
}
