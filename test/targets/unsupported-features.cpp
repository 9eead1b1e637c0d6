// In a nest that is asserted parallel, a feature that no GPU supports is an error at its line.
// RUN: %loopgrid-c++ -O1 -c %s -o %t.o -fplugin-arg-loopgrid-targets=sm_80 \
// RUN:   -Xclang -verify -Xclang -verify-ignore-unexpected=note
#include <cstdio>
#include <cstdlib>

#define NEST(statement)                                                                            \
  _Pragma("acc parallel loop deviceptr(a)") for (int i = 0; i < n; i++) { statement; }

struct Shape {
  virtual double getArea() const;
};

double computeExternally(double);
extern "C" void *resolveFunction() { return reinterpret_cast<void *>(computeExternally); }
double dispatchAtLoad(double) __attribute__((ifunc("resolveFunction")));

struct [[gnu::packed]] Packed {
  char tag;
  int count;
};
using Floats [[gnu::vector_size(16)]] = float;

int countPaths(int n) {
  return n < 2 ? 1 : countPaths(n - 1) * countPaths(n - 2) + 1;
}

// clang-format off
void testUndefinedCall(int n, double *a) { NEST(a[i] = computeExternally(i)) } // expected-error {{'computeExternally(double)', whose body is not in this file}}
void testRecursion(int n, double *a) { NEST(a[i] = countPaths(i)) } // expected-error {{recursive}}
void testVirtualCall(int n, double *a, Shape *s) { NEST(a[i] = s->getArea()) } // expected-error {{a virtual call}}
void testAllocation(int n, void **a) { NEST(a[i] = std::malloc(i)) } // expected-error {{memory allocation}}
void testStreamIO(int n, FILE **a) { NEST(std::fputc(i, a[i])) } // expected-error {{stream I/O}}
void testInlineAssembly(int n, int *a) { NEST(asm("" : "+r"(a[i]))) } // expected-error {{inline assembly}}
void testX86Builtin(int n, long *a) { NEST(a[i] = __builtin_ia32_rdtsc()) } // expected-error {{the CPU's own instruction}}
void testLongDouble(int n, double *a) { NEST(a[i] = a[i] * 0.1L) } // expected-error {{'long double'}}
void testInt128(int n, __int128 *a) { NEST(a[i] = a[i] * 0.5) } // expected-error {{more than 64 bits}}
void testFunctionPointer(int n, double (**a)(double)) { NEST(a[i] = computeExternally) } // expected-error {{a pointer to a function}}
void testIfunc(int n, double *a) { NEST(a[i] = dispatchAtLoad(i)) } // expected-error {{selected at load time}}
void testCounterBuiltin(int n, long *a) { NEST(a[i] = __builtin_readsteadycounter()) } // expected-error {{the builtin}}
void testAddressSpace(int n, int __seg_gs *b, int *a) { NEST(a[i] = b[i]) } // expected-error {{a named address space}}
void testMisalignedAtomic(int n, Packed *a) { NEST(__atomic_fetch_add(&a[i].count, 1, 0)) } // expected-error {{a misaligned atomic}} expected-warning {{misaligned}}
void testVectorFmod(int n, Floats *a) { NEST(a[i] = __builtin_elementwise_fmod(a[i], a[i] + 1)) } // expected-error {{'fmod' on a type}}
