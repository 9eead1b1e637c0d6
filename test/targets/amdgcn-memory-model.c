// Releases wait for their write-back and for the block's stores, and atomic updates have a form
// that works on fine-grained memory.
// RUN: rm -rf %t
// RUN: %loopgrid-cc -O2 -c %s -o %t.o -fplugin-arg-loopgrid-save-temps=%t \
// RUN:   -fplugin-arg-loopgrid-targets=gfx90a,gfx942,gfx950,gfx1100
// RUN: for target in gfx90a gfx942 gfx950; do \
// RUN:   llvm-objdump -d %t/*.$target.hsaco | %python %S/Inputs/check_releases.py || exit; \
// RUN: done
// RUN: FileCheck %s --check-prefix=BLOCK < %t/amdgcn-memory-model.gfx942.ll
// RUN: FileCheck %s --check-prefix=VERSIONED < %t/amdgcn-memory-model.gfx90a.ll
// RUN: FileCheck %s --check-prefix=VERSIONED < %t/amdgcn-memory-model.gfx1100.ll
// RUN: llvm-objdump -d %t/*.gfx90a.hsaco | FileCheck %s --check-prefix=GFX90A
// RUN: not grep no.fine.grained.memory %t/amdgcn-memory-model.gfx942.ll
// RUN: llvm-objdump -d %t/*.gfx942.hsaco | grep global_atomic_add_f64

// The host orders a packet's body before its header, also in write-combined memory.
// RUN: llvm-objdump -d %build/lib/libloopgrid.so | sed -n '/^[0-9a-f]* <.*publishWords/,/^$/p' | grep sfence

// Every wave waits for its stores before the barrier, and acquires if its block is the last.
// BLOCK:      call void @llvm.amdgcn.s.waitcnt(i32 0)
// BLOCK-NEXT: fence syncscope("workgroup") release
// BLOCK-NEXT: call void @llvm.amdgcn.s.barrier()
// BLOCK:      atomicrmw add {{.*}} syncscope("agent")
// BLOCK:      fence syncscope("agent") acquire
// BLOCK:      call void @llvm.amdgcn.s.barrier()
// BLOCK:      fence syncscope("agent") acquire
void sumColumns(int rowCount, int columnCount, double *restrict sums, const double *restrict a) {
#pragma acc parallel loop deviceptr(sums, a)
  for (int j = 0; j < columnCount; j++) {
    double sum = 0;
#pragma acc loop reduction(+ : sum)
    for (int i = 0; i < rowCount; i++)
      sum += a[(long)i * columnCount + j];
    sums[j] = sum;
  }
}

void publishFlags(int n, int *data, int *flags) {
#pragma acc parallel loop deviceptr(data, flags)
  for (int i = 0; i < n; i++) {
    int expected = data[i];
    if (expected == 1)
      __atomic_store_n(&flags[i], 1, __ATOMIC_RELEASE);
    else if (expected != 0)
      __atomic_compare_exchange_n(&flags[i], &expected, 2, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  }
}

// VERSIONED:     getelementptr inbounds {{.*}}i8, ptr addrspace(4) %{{.*}} 248
// VERSIONED:     br i1 %fine.grained
// VERSIONED:     atomicrmw fadd {{.*}}syncscope("agent")
// VERSIONED-NOT: no.fine.grained.memory
// VERSIONED:     br label
// VERSIONED:     atomicrmw fadd {{.*}}syncscope("agent") {{.*}}!amdgpu.no.fine.grained.memory
// GFX90A-DAG: global_atomic_add_f64
// GFX90A-DAG: global_atomic_cmpswap_x2
void scatterSums(int n, const int *key, const double *x, double *sums) {
#pragma acc parallel loop deviceptr(key, x, sums)
  for (int i = 0; i < n; i++) {
#pragma acc atomic update
    sums[key[i]] += x[i];
  }
}
