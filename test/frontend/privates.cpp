// The scopes to which private and reduction variables attach, and the encoding of their types.
// RUN: %loopgrid-c++ %s %front-end \
// RUN:   | FileCheck %s --implicit-check-not=@private --implicit-check-not=@reduction

namespace std {
template <typename T>
struct complex {
  T real, imaginary;
};
} // namespace std

extern "C" {

// CHECK-LABEL: define {{.*}} @testRegionClauses(
// CHECK: [[R:%.*]] = call {{.*}} @region(
// CHECK: @reduction([[R]], "sum", %sum, 0, 8, Add, Float, 8)
// CHECK: @private([[R]], "scratch", %scratch, 0, 12, null)
// CHECK: @loop(Seq,
// CHECK: [[J:%.*]] = call {{.*}} @loop(Independent, 0, 0, 0, "j")
// CHECK: @reduction([[J]], "sum",
// CHECK: @loop(Independent, 0, 0, 0, "k")
void testRegionClauses(int n) {
  double sum = 0;
  int scratch[3];
#pragma acc parallel reduction(+ : sum) private(scratch)
#pragma acc loop seq
  for (int i = 0; i < n; i++)
#pragma acc loop
    for (int j = 0; j < n; j++)
#pragma acc loop
      for (int k = 0; k < n; k++)
        sum += 1;
}

// CHECK-LABEL: define {{.*}} @testCombinedConstruct(
// CHECK: [[R:%.*]] = call {{.*}} @region(
// CHECK: @private([[R]], "p[1:2]", %p, 4, 8, %{{call[0-9]*}})
// CHECK: [[I:%.*]] = call {{.*}} @loop(
// CHECK: @reduction([[I]], "largest", %largest, 0, 2, Max, Unsigned, 2)
// CHECK: @private([[I]], "i", %i, 0, 4,
// CHECK: [[J:%.*]] = call {{.*}} @loop(
// CHECK: @reduction([[J]], "largest",
// CHECK: @private([[J]], "j", %j, 0, 4,
// CHECK: @private([[J]], "t", %t, 0, 4, null)
void testCombinedConstruct(int *p, int n) {
  unsigned short largest = 0;
  int i, j, t;
#pragma acc parallel loop collapse(2) firstprivate(p[1 : 2]) private(i, j, t) reduction(max : largest)
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++)
      ;
}

struct Pair {
  float x, y;
};

struct Mixed {
  int count;
  double sums[2];
};

// CHECK-LABEL: define {{.*}} @testReductionTypes(
// CHECK: @reduction({{.*}}, "c", %c, 0, 8, Mul, Complex, 8)
// CHECK: @reduction({{.*}}, "z", %z, 0, 16, Mul, Complex, 16)
// CHECK: @reduction({{.*}}, "any", %any, 0, 1, LogicalOr, Bool, 1)
// CHECK: @reduction({{.*}}, "pairs[1:3]", %pairs, 8, 24, Add, Float, 4)
// CHECK: @reduction({{.*}}, "mixed", %mixed, 0, 4, Add, Signed, 4)
// CHECK: @reduction({{.*}}, "mixed", %mixed, 8, 16, Add, Float, 8)
void testReductionTypes(Pair *pairs, int n) {
  _Complex float c;
  std::complex<double> z;
  bool any;
  Mixed mixed;
#pragma loopgrid reduction(* : c, z) reduction(|| : any) reduction(- : pairs[1 : 3], mixed)
  for (int i = 0; i < n; i++)
    ;
}
}
