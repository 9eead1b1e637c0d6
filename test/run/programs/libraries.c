// Nests in a static library and in a `dlopen`ed one, linked with an object from plain Clang.
// RUN: %execute %s -O2 --archive=%S/Inputs/archive.c --module=%S/Inputs/module.c \
// RUN:   --plain=%S/Inputs/plain.c
#include "check.h"
#include <dlfcn.h>

void scaleTwice(int n, int *a);

int main(void) {
  const int n = 1000;
  DEFINE_ARRAY(int, a, n, 1);
  scaleTwice(n, a);
  PRINT_HASH("archive", a, n);
  for (int round = 0; round < 2; round++) {
    void *module = dlopen("./module.so", RTLD_NOW);
    if (!module)
      return puts(dlerror()), 1;
    *(int *)dlsym(module, "offset") = 10 + round;
    ((void (*)(int, int *))dlsym(module, "addInModule"))(n, a);
    dlclose(module);
#pragma acc parallel loop copy(a[0 : n])
    for (int i = 0; i < n; i++)
      a[i] -= i;
    PRINT_HASH("module", a, n);
  }
}
