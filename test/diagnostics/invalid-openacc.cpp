// Invalid OpenACC that Clang parses without a diagnostic.
// RUN: %loopgrid-c++ -fsyntax-only -ferror-limit=0 -Wno-vla-cxx-extension -Xclang -verify %s
// clang-format off

void misplaceDirectives(int *a, int n) {
#pragma acc kernels
#pragma acc wait // expected-error {{the standalone directive 'wait' cannot be the body of a construct}} expected-error {{inside a compute construct}}
  a[0] = 1;
#pragma acc data copy(a[0:n])
#pragma acc update device(a[0:n]) // expected-error {{the standalone directive 'update'}}
  { a[0] = 1; }
  while (n--)
    if (a[n])
#pragma acc exit data delete(a[0:n]) // expected-error {{the standalone directive 'exit'}}
      a[0] = 1;
#pragma acc data copy(a[0:n])
  int first = a[0]; // expected-error {{a declaration cannot be the body of a construct}}
}

void placeDirectivesUnambiguously(int n) {
  if (n)
    _Pragma("acc wait");
  switch (n) {
  case 1:
#pragma acc wait
    break;
  }
}

void subscriptWithLength(int count, double *values, double *other, double parameter[16]) {
  double grid[4][8], variable[count], *allocated = new double[count];
#pragma acc enter data copyin(grid[4][8]) // expected-error {{'grid[4][8]' names one element, which is out of bounds; write 'grid[0:4][0:8]'}}
#pragma acc update self(grid[4][0:8]) // expected-error {{'grid[4]' names one element, which is out of bounds}}
#pragma acc update self(variable[count]) // expected-error {{out of bounds; write 'variable[0:count]'}}
#pragma acc update self(parameter[16]) // expected-error {{out of bounds}}
#pragma acc enter data create(allocated[count]) // expected-error {{uses its index as the array's length}}
#pragma acc enter data create(other[count]) // expected-warning {{which this function does not access; write 'other[0:count]' for the array, or 'other[count:1]' for the element}}
#pragma acc parallel loop copy(values[count]) // expected-error {{uses its index as the array's length}}
  for (int i = 0; i < count; i++)
    values[i] = 0;
}

struct Row {
  double *values;
};

int subscriptElements(int count, int *offsets, Row *rows, int index) {
  int table[4];
#pragma acc update self(table[3], offsets[0], offsets[count])
#pragma acc enter data copyin(rows[index], rows[index].values[0:count])
  for (int i = 0; i < count; i++) {
#pragma acc enter data copyin(rows[i])
    offsets[i] = 0;
  }
  return offsets[count];
}

void copyPointers(double *values, double *entered, Row &row, double array[4]) {
#pragma acc exit data copyout(values) // expected-error {{'copyout(values)' copies the pointer}}
#pragma acc exit data copyout(row.values) // expected-warning {{write 'row.values[0:LENGTH]'}}
#pragma acc enter data copyin(entered)
#pragma acc exit data copyout(entered, array) delete(values)
}
