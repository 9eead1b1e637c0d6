// A fully serial nest gets a warning with the reason, the conflicting accesses and advice.
// RUN: %loopgrid-cc -fplugin-arg-loopgrid-targets=cpu -Xclang -verify -S -emit-llvm %s -o /dev/null

void logIndex(int);

void computePrefixSums(int n, int *sums) {
#pragma loopgrid
  // expected-warning-re@+1 {{loop-carried flow dependence on 'sums' with distance 1 (serialization-reasons.c:10:{{[0-9]+}} and serialization-reasons.c:11:{{[0-9]+}}); if the old values suffice, write the new ones to a second array}}
  for (int i = 1; i < n; i++)
    sums[i] = // the read is on the next line
        sums[i - 1] + i;
}

void scatterIndices(int n, int *out, const int *to) {
#pragma loopgrid
  // expected-warning-re@+1 {{possible loop-carried output dependence on 'out' {{.*}}acc loop independent}}
  for (int i = 0; i < n; i++)
    out[to[i]] = i;
}

void smoothSignal(int n, float *out, const float *in) {
  float level = 0;
#pragma loopgrid
  // expected-warning@+1 {{loop-carried dependence on 'level', which is not an induction variable or a reduction}}
  for (int i = 0; i < n; i++)
    out[i] = level = (level + in[i]) / 2;
}

void callOpaqueFunction(int n) {
#pragma loopgrid
  // expected-warning-re@+1 {{it calls 'logIndex', which may have side effects {{.*}}; move the call out of the loop, or define the function in a header}}
  for (int i = 0; i < n; i++)
    logIndex(i);
}

void incrementUntilNegative(int n, int *a) {
#pragma loopgrid
  // expected-warning@+1 {{it has an early exit}}
  for (int i = 0; i < n; i++) {
    if (a[i] < 0)
      break;
    a[i]++;
  }
}

void clearPowersOfTwo(int n, int *a) {
#pragma loopgrid
  // expected-warning@+1 {{its trip count is not computable on entry}}
  for (int i = 1; i < n; i *= 2)
    a[i] = 0;
}

void advanceRows(int n, int **rows) {
#pragma loopgrid
  // expected-warning@+1 {{may alias an unanalyzable access through 'rows'}}
  for (int i = 0; i < n; i++) {
    rows[i][0] = i;
    rows[i] += 1;
  }
}

void shiftByThree(int n, int *a) {
#pragma loopgrid
  // expected-warning-re@+1 {{anti dependence on 'a' with distance 3 {{.*}} to a second array}}
  for (int i = 0; i < n; i++)
    a[i] = a[i + 3];
}

void printIndices(int n) {
#pragma loopgrid
  // expected-warning-re@+1 {{it calls 'printf', {{.*}} allow any order with '#pragma acc loop independent'}}
  for (int i = 0; i < n; i++)
    __builtin_printf("%d\n", i);
}

void callThroughPointer(int n, void (*callback)(int)) {
#pragma loopgrid
  // expected-warning-re@+1 {{it has an indirect call {{.*}}; call the function by name}}
  for (int i = 0; i < n; i++)
    callback(i);
}

void permuteRepeatedly(int steps, int n, int *a, const int *to) {
#pragma loopgrid
  // expected-warning-re@+1 {{dependence on 'a' {{.*}} so only the inner loops can be parallel}}
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < n; i++)
      a[to[i]] = a[i];
}
