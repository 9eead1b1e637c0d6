// The trace reports each transfer, the device of each launch, and the reason for a fallback.
// RUN: %loopgrid-cc -O1 -fplugin-arg-loopgrid-targets=cpu,sim64 %s -o %t
// RUN: export LOOPGRID_TRACE=1 CUDA_VISIBLE_DEVICES= ROCR_VISIBLE_DEVICES=
// RUN: LOOPGRID_DEVICE=sim64 LOOPGRID_THREADS=256 LOOPGRID_MAX_THREADS=64 %t 2>&1 | FileCheck %s
// RUN: LOOPGRID_DEVICE=auto %t 2>&1 | FileCheck %s --check-prefix=AUTO

static void addOne(int n, int *to, const int *from) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    to[i] = from[i] + 1;
}

int a[20001], b[20001];

int main(void) {
  // CHECK: {{^}}loopgrid: copy trace.c:{{[89]}} to=device bytes=40{{$}}
  // CHECK-NEXT: {{^}}loopgrid: launch trace.c:{{[89]}} device=sim64 grid=1,1,1 block=
  // CHECK-NEXT: {{^}}loopgrid: copy trace.c:{{[89]}} to=host bytes=40{{$}}
  // AUTO: {{^}}loopgrid: serial trace.c:{{[89]}} reason=small
  addOne(10, b, a);
  // CHECK: block=64,1,1 variant=map clamped=1
  // AUTO-NEXT: device=cpu grid={{[1-3]}},1,1 block=1,1,1 variant=cpu reason=cost
  addOne(20000, b, a);
  // CHECK: serial trace.c:{{[89]}} reason=overlap
  // AUTO-NEXT: serial trace.c:{{[89]}} reason=overlap
  addOne(20000, a + 1, a);
  return a[20000] != 20000;
}
