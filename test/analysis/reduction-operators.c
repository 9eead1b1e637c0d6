// An update has the same operator whether its running value is a scalar or an array element.
// RUN: %loopgrid-cc -O2 -fplugin-arg-loopgrid-targets=cpu -Rpass=loopgrid -S -emit-llvm \
// RUN:   %s -o %t.ll 2>&1 | FileCheck %s --check-prefix=SCALAR
// RUN: FileCheck %s --check-prefix=ARRAY < %t.ll

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and plain lvalues
#define REDUCE(name, type, update)                                                                 \
  type name(int n, type scalar, type *array, const int *keys, const type *values) {                \
    _Pragma("loopgrid") for (int i = 0; i < n; i++) { update(scalar, values[i]); }                 \
    _Pragma("loopgrid") for (int i = 0; i < n; i++) { update(array[keys[i]], values[i]); }         \
    return scalar;                                                                                 \
  }

// SCALAR: + of scalar
// ARRAY-DAG: atomicrmw add {{.*}} i16
#define SUBTRACT(total, value) total -= value
REDUCE(subtract, short, SUBTRACT)

// SCALAR: + of scalar
// ARRAY-DAG: atomicrmw fadd {{.*}} double
#define FUSED_MULTIPLY_ADD(total, value) total = __builtin_fma(value, value, total)
REDUCE(addSquares, double, FUSED_MULTIPLY_ADD)

// SCALAR: ^ of scalar
// ARRAY-DAG: atomicrmw xor {{.*}} i64
#define XOR(total, value) total = value ^ total
REDUCE(computeParity, long, XOR)

// SCALAR: min of scalar
// ARRAY-DAG: atomicrmw umin {{.*}} i32
#define SELECT_MIN(total, value) total = total < value ? total : value
REDUCE(findMin, unsigned, SELECT_MIN)

// SCALAR: max of scalar
// ARRAY-DAG: atomicrmw max {{.*}} i32
#define GUARDED_MAX(total, value)                                                                  \
  if (total < value)                                                                               \
  total = value
REDUCE(findMax, int, GUARDED_MAX)
// NOLINTEND(bugprone-macro-parentheses)
