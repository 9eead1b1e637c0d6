// In a compute construct, a call of a bound routine goes to the function that `bind` names.
// RUN: %loopgrid-c++ %s %front-end | FileCheck %s

int runOnDevice(int);
#pragma acc routine seq bind(runOnDevice)
int bindToNamed(int);

int bindToSymbol(int);
#pragma acc routine(bindToSymbol) bind("vendor_symbol")

#pragma acc routine bind(declaredLater)
auto lambda = [](int x) { return x; };

auto deviceLambda = [](int x) { return -x; };
#pragma acc routine bind(deviceLambda)
int bindToLambda(int);

// CHECK-LABEL: define {{.*}} @_Z12callRoutinesv(
// CHECK: @region(
// CHECK: @_Z11runOnDevicei(i32 1)
// CHECK: @vendor_symbol(i32 2)
// CHECK: @_Z13declaredLateri(i32 3)
// CHECK: clEi"(ptr {{.*}} @deviceLambda, i32 4)
// CHECK: @region_end(
// CHECK: @_Z11bindToNamedi(i32 5)
void callRoutines() {
#pragma acc serial
  bindToNamed(1), bindToSymbol(2), lambda(3), bindToLambda(4);
  bindToNamed(5);
}
