// Atomics have device scope and use the hardware's floating-point instructions, and an explicit
// memory ordering is preserved.
// RUN: rm -rf %t
// RUN: %loopgrid-cc -O2 -c %s -o %t.o -fplugin-arg-loopgrid-save-temps=%t \
// RUN:   -fplugin-arg-loopgrid-targets=gfx90a,gfx942,sm_80
// RUN: FileCheck %s --check-prefix=IR --implicit-check-not=seq_cst < %t/atomics.gfx942.ll
// RUN: llvm-objdump -d %t/atomics.gfx90a.hsaco | FileCheck %s --check-prefix=AMD
// RUN: llvm-objdump -d %t/atomics.gfx942.hsaco | FileCheck %s --check-prefix=AMD
// Only the kernel's completion flag has system scope.
// RUN: grep -v 'st.release.sys.global.b32.*, 1;' %t/atomics.sm_80.ptx \
// RUN:   | FileCheck %s --check-prefix=PTX --implicit-check-not=.sys

// IR: atomicrmw fadd ptr addrspace(1) {{.*}} syncscope("agent") monotonic
// AMD-DAG: global_atomic_add_f32
// AMD-DAG: global_atomic_add_f64
// PTX-DAG: atom.global.add.f32
// PTX-DAG: atom.global.add.f64
void scatterSums(int n, const int *key, const float *x, float *narrow, double *wide) {
#pragma acc parallel loop deviceptr(key, x, narrow, wide)
  for (int i = 0; i < n; i++) {
#pragma acc atomic update
    narrow[key[i]] += x[i];
#pragma acc atomic update
    wide[key[i]] += x[i];
  }
}

// PTX: fence.{{acq_rel|release}}.gpu
// PTX: atom.global.exch.b32
// PTX: fence.{{acq_rel|acquire}}.gpu
void publishFlags(int n, int *data, int *flags) {
#pragma acc parallel loop deviceptr(data, flags)
  for (int i = 0; i < n; i++)
    data[i] = __atomic_exchange_n(&flags[i / 2], i, __ATOMIC_ACQ_REL);
}
