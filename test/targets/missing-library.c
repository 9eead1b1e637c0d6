// Without libdevice, a nest that needs it is an error only if the user named an NVIDIA target.
// RUN: export CUDA_HOME=%t.none
// RUN: %loopgrid-cc -c %s -o %t.o -fplugin-arg-loopgrid-targets=sm_80 -Xclang -verify
// RUN: rm -rf %t
// RUN: %loopgrid-cc -c %s -o %t.o -Werror -Rpass-missed=loopgrid \
// RUN:   -fplugin-arg-loopgrid-save-temps=%t 2>&1 | FileCheck %s
// RUN: cat %t/*.ptx | FileCheck %s --check-prefix=PTX --implicit-check-not=exp
// RUN: %loopgrid-cc -c %s -o %t.o -fplugin-arg-loopgrid-targets=gfx942
#include <math.h>

void applyExpAndSqrt(int n, float *a) {
#pragma acc parallel loop deviceptr(a)
  for (int i = 0; i < n; i++)
    // CHECK: missing-library.c:[[@LINE+1]]:{{.*}} remark: 'expf' on sm_{{.*}} needs CUDA's libdevice
    a[i] = expf(a[i]); // expected-error {{'expf' on sm_80 needs CUDA's libdevice}}

  // PTX: sqrt.rn.f32
#pragma acc parallel loop deviceptr(a)
  for (int i = 0; i < n; i++)
    a[i] = sqrtf(a[i]);
}
