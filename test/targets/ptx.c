// PTX follows the host's floating-point flags, is optimized at any -O level, and needs no libdevice
// for exact operations.
// DEFINE: %{ptx} = CUDA_HOME=%t.none %loopgrid-cc -c %s -o %t.o \
// DEFINE:   -fplugin-arg-loopgrid-targets=sm_80 -fplugin-arg-loopgrid-save-temps=%t
// DEFINE: %{check} = FileCheck %s --input-file=%t/ptx.sm_80.ptx
// RUN: %{ptx} -O0
// RUN: %{check} --check-prefixes=CHECK,FUSED --implicit-check-not={.local,.ftz,.approx,.func,.loc,f64}
// RUN: %{ptx} -O2 -ffp-contract=off
// RUN: %{check} --check-prefixes=CHECK,SEPARATE --implicit-check-not=fma.
// RUN: %{ptx} -O2 -ffast-math
// RUN: %{check} --check-prefix=FAST
// RUN: %{ptx} -O2 -g
// RUN: %{check} --check-prefix=LINES
#include <math.h>
#include <openacc.h>

// CHECK: .target sm_80
// CHECK: .maxntid
// CHECK: ld.global
// FUSED: fma.rn.f32
// SEPARATE: mul.rn.f32
// CHECK: sqrt.rn.f32
// CHECK: div.rn.f32
// CHECK: cvt.rmi.f32.f32
// CHECK: st.global
// FAST: .approx
// LINES: .target sm_80{{$}}
void applyExactOperations(int n, float *a) {
#pragma acc parallel loop deviceptr(a)
  for (int i = 0; i < n; i++)
    // LINES: .loc {{[0-9]+}} [[@LINE+1]]
    a[i] = acc_on_device(acc_device_nvidia) ? floorf(3 / sqrtf(a[i] * a[i] + 1)) : sqrt(i);
}
