// The directives that only call the runtime, and the clauses that take an integer.
// RUN: %loopgrid-cc %s -Wall -Wextra -Werror %front-end | FileCheck %s

int table[4];
// CHECK: @llvm.global_ctors = {{.*}} @[[START:loopgrid.declare.[0-9]+]]
// CHECK: define internal void @[[START]]()
// CHECK: @open({{[0-9]+}}, Declare,
// CHECK-NEXT: @data({{.*}}, Create, "table", @table, null, 0, 16)
// CHECK-NEXT: @enter(
// CHECK-NEXT: ret void
#pragma acc declare device_resident(table)

void usePointer(int *);

// CHECK-LABEL: define {{.*}} @testDeclare(
// CHECK: @data({{.*}}, Copy, "p[0:2]", %p, null, 0, 8)
// CHECK: @usePointer(
// CHECK-NEXT: @close(
void testDeclare(int *p) {
#pragma acc declare copy(p[0 : 2])
  usePointer(p);
}

struct Holder {
  int *p;
};

// CHECK-LABEL: define {{.*}} @testExitData(
// CHECK: @open({{[0-9]+}}, ExitData,
// CHECK: @set({{.*}}, If,
// CHECK-NEXT: @set({{.*}}, WaitDevice, 0)
// CHECK-NEXT: @set({{.*}}, Wait, 1)
// CHECK-NEXT: @set({{.*}}, Wait, 2)
// CHECK: if.then:
// CHECK-NEXT: @set({{.*}}, Finalize, 1)
// CHECK-NEXT: @set({{.*}}, Async, -1)
// CHECK: @data({{.*}}, Detach, "h->p",
// CHECK: @data({{.*}}, Delete, "h[0:1]", %h, null, 0, 8)
// CHECK: if.end:
// CHECK-NEXT: @enter(
void testExitData(struct Holder *h) {
#pragma acc exit data if (h) finalize async wait(devnum : 0 : 1, 2) detach(h->p) delete (h[0 : 1])
}

// CHECK-LABEL: define {{.*}} @testDeviceDirectives(
// CHECK: @open({{[0-9]+}}, Init,
// CHECK-NEXT: @set({{.*}}, DeviceType, 4)
// CHECK: @open({{[0-9]+}}, Set,
// CHECK-NEXT: @set({{.*}}, DeviceNum, 1)
// CHECK-NEXT: @set({{.*}}, DefaultAsync, 3)
// CHECK: @open({{[0-9]+}}, Wait,
// CHECK-NEXT: @set({{.*}}, WaitAll, 1)
// CHECK-NEXT: @set({{.*}}, Async, 2)
// CHECK: @open({{[0-9]+}}, Shutdown,
void testDeviceDirectives(void) {
#pragma acc init device_type(nvidia)
#pragma acc set device_num(1) default_async(3)
#pragma acc wait async(2)
#pragma acc shutdown
}

// CHECK-LABEL: define {{.*}} @testHostData(
// CHECK: @open({{[0-9]+}}, HostData,
// CHECK-NEXT: @set({{.*}}, IfPresent, 1)
// CHECK-NEXT: @enter(
// CHECK: [[P:%.*]] = call ptr @use_device({{.*}}, "h->p",
// CHECK: [[T:%.*]] = call ptr @use_device({{.*}}, "table", @table)
// CHECK: [[Q:%.*]] = call ptr @use_device({{.*}}, "q", %q)
// CHECK: @usePointer(ptr [[P]])
// CHECK: @usePointer(ptr [[T]])
// CHECK: @data({{.*}}, DevicePointer, "q", [[Q]],
// CHECK: @usePointer(ptr @table)
void testHostData(struct Holder *h, int *q) {
#pragma acc host_data use_device(h->p, table, q) if_present
  {
    usePointer(h->p);
    usePointer(table);
#pragma acc serial deviceptr(q)
    ;
  }
  usePointer(table);
}

// CHECK-LABEL: define {{.*}} @testComputeClauses(
// CHECK: @open({{[0-9]+}}, Parallel,
// CHECK-NEXT: @set({{.*}}, NumGangs, 6)
// CHECK-NEXT: @set({{.*}}, Self, 1)
// CHECK: [[TYPE:%.*]] = call i32 @loopgrid_acc_get_device_type()
// CHECK-NEXT: icmp eq i32 [[TYPE]], 5
// CHECK: if.then:
// CHECK-NEXT: @set({{.*}}, VectorLength, 64)
// CHECK: if.end:
// CHECK-NEXT: @set({{.*}}, DefaultPresent, 1)
// CHECK-NEXT: @enter(
// CHECK-NOT: @open(
void testComputeClauses(int *p) {
#pragma acc data default(present)
#pragma acc parallel loop num_gangs(2, 3) self device_type(radeon) vector_length(64)
  for (int i = 0; i < 4; i++) {
#pragma acc cache(readonly : table, p[i : 2])
    p[i] = table[i];
  }
}
