// A function in another file must be declared as a routine.
// RUN: %loopgrid-cc -fplugin-arg-loopgrid-targets=sim64 -Xclang -verify -S -emit-llvm %s -o /dev/null

double computeExternally(double x);

void callExternal(int n, double *a) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    a[i] = computeExternally(a[i]); // expected-error {{not in this file (declare it with '#pragma acc rou}}
}
