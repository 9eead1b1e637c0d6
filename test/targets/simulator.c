// The simulator detects errors in user programs.
// RUN: %loopgrid-cc -O2 %s -o %t -fplugin-arg-loopgrid-targets=sim64
// RUN: export LOOPGRID_DEVICE=sim64
// RUN: not %t bounds 2>&1 | FileCheck %s --check-prefix=BOUNDS
// RUN: not %t host 2>&1 | FileCheck %s --check-prefix=HOST
// RUN: not %t divergence 2>&1 | FileCheck %s --check-prefix=DIVERGENCE
// RUN: %t uncopied 2>&1 | FileCheck %s --check-prefix=UNCOPIED
// RUN: %t atomic 2>&1 | FileCheck %s --check-prefix=ATOMIC
// RUN: %t conflicts 2>&1 | FileCheck %s --check-prefix=CONFLICT --implicit-check-not=conflict:
#include <loopgrid/reduce.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1024 };

void fillShifted(double *a, int offset) {
#pragma acc parallel loop deviceptr(a)
  for (int i = 0; i < N; i++)
    // BOUNDS: simulator.c:[[@LINE+2]], an access of {{[0-9]+}} bytes is out of bounds
    // HOST: simulator.c:[[@LINE+1]], {{.*}} host pointer
    a[i + offset] = i;
}

void causeDataRace(double *to, const double *from, int *seen) {
#pragma acc parallel loop copy(to[0 : N], seen[0 : 2])
  for (int i = 0; i < N - 1; i++) {
    // CONFLICT-DAG: simulator.c:[[@LINE+1]]: data race between parallel iterations: one reads here what the other writes at {{.*}}simulator.c:[[@LINE+2]]
    const double next = from[i + 1];
    to[i] = next + i; // CONFLICT-DAG: simulator.c:[[@LINE]]: data race between parallel iterations: one writes here what the other reads
    seen[i % 2] = 1;
  }
}

void scatterIndices(double *to, const int *indices) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    to[indices[i]] = i; // CONFLICT: simulator.c:[[@LINE]]: {{.*}} one writes here what the other writes
}

int main(int argc, char **argv) {
  double *a = calloc(N, sizeof *a);
  switch (argv[argc - 1][0]) {
  case 'b':
    fillShifted(acc_malloc(N * sizeof *a), 1);
    break;
  case 'h':
    fillShifted(a, 0);
    break;
  case 'd':
    // DIVERGENCE: simulator.c:[[@LINE+2]]: a barrier was reached by only 64 of the 128 threads
#pragma loopgrid blocks(1) threads(1) copy(a[0 : N])
    for (int block = 0; block < 8; block++)
      for (int i = 0; i < 128; i++)
        if (i < 64)
          a[block * 128 + i] = loopgrid_block_reduce(LOOPGRID_ADD, i);
    break;
  case 'c':
    causeDataRace(a, a, calloc(2, sizeof(int)));
    scatterIndices(a, calloc(N, sizeof(int)));
    break;
  case 'a':
#pragma acc parallel loop copyout(a[0 : 4])
    for (int i = 0; i < N; i++) {
#pragma acc atomic update
      a[i % 4] += 1; // ATOMIC: warning: {{.*}}simulator.c:{{[0-9]+}}: a read of uninitialized device memory
    }
    break;
  case 'u':
#pragma acc parallel loop copyout(a[0 : N])
    for (int i = 0; i < N; i++)
      a[i] += 1; // UNCOPIED: warning: {{.*}}simulator.c:[[@LINE]]: a read of uninitialized device memory
    printf("%f\n", a[5]); // UNCOPIED: nan
    break;
  default:
    return 2;
  }
}
