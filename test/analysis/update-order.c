// A minimum or maximum that no parallel strategy computes exactly stays serial, with a warning.
// RUN: %loopgrid-cc -O2 -c %s -o %t.o -fplugin-arg-loopgrid-targets=cpu 2>&1 | FileCheck %s

double mix_predicates_in_place(int count, double *x) {
  double largest = 0;
  // CHECK: warning: {{.*}}'largest' depends on the order of its updates if a value is NaN or a signed zero
#pragma acc parallel loop reduction(max : largest) copy(x[ : count])
  for (int i = 0; i < count; i++) {
    const double value = x[i];
    largest = largest > value ? largest : value;
    if (value - 3 > largest)
      largest = value - 3;
    x[i] = 1;
  }
  return largest;
}

void scatter_in_place(int count, const int *keys, double *x, double *top) {
  // CHECK: warning: {{.*}}'top' depends on the order of its updates
#pragma loopgrid
  for (int i = 0; i < count; i++) {
    const double value = x[i];
    x[i] = 1;
    if (value > top[keys[i]])
      top[keys[i]] = value;
  }
}
