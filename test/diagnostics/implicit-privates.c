// Warnings for the values that an implicit private copy discards.
// RUN: %loopgrid-cc -fsyntax-only -Xclang -verify %s
// clang-format off

int global_result, global_temporary, global_index;

int read_afterwards(int *a, int n) {
  int i, found = 0;
#pragma acc parallel loop
  for (i = 0; i < n; i++) // expected-warning {{the loop index 'i' is private}}
    if (a[i] == 0)
      found = 1; // expected-warning {{'found' is implicitly firstprivate in 'parallel'}}
  return found + i; // expected-note {{'found' is read here}} expected-note {{'i' is read here}}
}

void read_in_next_execution(int *a, int scale) {
  for (int step = 0; step < 3; step++)
#pragma acc serial
    a[step] = scale *= 2; // expected-warning {{'scale' is implicitly firstprivate in 'serial'}} expected-note {{read here}}
}

void read_by_other_functions(int *a, int n) {
#pragma acc parallel loop
  for (global_index = 0; global_index < n; global_index++) {
    global_temporary = a[global_index];
    a[global_index] = global_temporary * global_temporary;
    global_result = 1; // expected-warning {{'global_result' is implicitly firstprivate}}
  }
}

int no_value_is_lost(int *a, int n) {
  int i, j, temporary, sum = 0, max = 0, copied = 0, discarded = 0;
  for (int step = 0; step < 3; step++) {
#pragma acc parallel loop copy(copied) firstprivate(discarded)
    for (i = 0; i < n; i++) {
      for (j = 0, temporary = 0; j < n; j++)
        temporary += a[j];
      sum += temporary;
      max = temporary > max ? temporary : max;
      copied = discarded = 1;
    }
  }
  for (i = 0; i < n; i++)
    sum += a[i];
#pragma acc kernels loop private(j)
  for (j = 0; j < n; j++)
    a[j] = 0;
  return sum + max + copied + discarded + j;
}
