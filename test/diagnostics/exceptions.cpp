// A kernel cannot unwind, so an exception that the construct catches keeps a loop on the host.
// RUN: %loopgrid-c++ -fplugin-arg-loopgrid-targets=cpu -Xclang -verify -S -emit-llvm %s -o /dev/null

static int checkNonnegative(int x) {
  if (x < 0)
    throw x;
  return x;
}

void catchInParallel(int n, int *a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    try {
      a[i] = checkNonnegative(a[i]); // expected-error {{cannot catch an exception that is thrown here}}
    } catch (int) {
      a[i] = 0;
    }
}

void catchInSerial(int *a) {
#pragma acc serial
  try {
    a[0] = checkNonnegative(a[1]); // expected-error {{cannot catch an exception that is thrown here}}
  } catch (...) {
  }
}

void catchInKernels(int n, int *a) {
#pragma acc kernels
  for (int i = 0; i < n; i++) // expected-warning {{an exception from it may be caught}}
    try {
      a[i] = checkNonnegative(a[i]);
    } catch (int) {
      a[i] = -1;
    }
}

void catchOutsideConstruct(int n, int *a) {
  try {
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
      a[i] = checkNonnegative(a[i]);
  } catch (int) {
  }
}

void throwOnWrittenData(int n, int *a, const int *b) {
#pragma loopgrid
  for (int i = 0; i < n; i++) { // expected-warning {{whether it throws or exits cannot be determined}}
    a[2 * i] = b[i];
    checkNonnegative(a[2 * i + (b[i] & 1)]);
  }
}
