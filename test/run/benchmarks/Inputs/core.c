// Calls each nest of benchmarks/core/loops.c, which the test prepends to this file.
#include "check.h"

#ifdef ENTRY
void copy_to_device(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); }

static void printWeightedSum(const char *label, const float *values, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += fabsf(values[i]) * pseudoRandomValue(i, 9, 100);
  printf("%s %.9g\n", label, sum);
}

int main(void) {
  enum { n = 70, size = n * n };
  DEFINE_ARRAY(double, a, size, 1);
  DEFINE_ARRAY(double, b, size, 2);
  DEFINE_ARRAY(double, c, size, 3);
  DEFINE_ARRAY(float, p, size, 4);
  DEFINE_ARRAY(float, q, size, 5);
  DEFINE_ARRAY(int, key, size, 6);
  DEFINE_ARRAY(int, row, n + 1, 7);
  for (int i = 0; i < n; i++)
    row[i + 1] += row[i];
  unsigned bins[BINS];

#define RUN_AND_PRINT(call, output) call, PRINT_HASH(#call, output, size)
  RUN_AND_PRINT(run_triad(size, c, a, b, 3), c);
  printf("%g %g %g\n", run_dot(size, a, b), run_sum(size, a), run_jacobi(n, c, a));
  PRINT_HASH("jacobi", c, size);
  run_stencil3d(16, c, a);
  printf("%.9g\n", run_dot(size, c, b));
  FILL_ARRAY(c, size, 3);
  RUN_AND_PRINT(run_gemm_f64(n, c, a, b), c);
  RUN_AND_PRINT(run_matvec(n, c, a, b), c);
  RUN_AND_PRINT(run_matvec_flat(n, c, b, a), c);
  RUN_AND_PRINT(run_colsum(n, n, c, a), c);
  RUN_AND_PRINT(run_colsum_flat(size / SKINNY, SKINNY, c, a), c);
  RUN_AND_PRINT(run_colsum_rewritten(size / SKINNY, SKINNY, c, b), c);
  RUN_AND_PRINT(run_wrong_order(n, c, a), c);
  RUN_AND_PRINT(run_spmv(n, c, row, key, a, b), c);
  RUN_AND_PRINT(run_spmv_flat(n, c, row, key, b, a), c);
  RUN_AND_PRINT(run_triangular(n, c, a, b), c);
  RUN_AND_PRINT(run_triangular_flat(n, c, a, a), c);
  RUN_AND_PRINT(run_transpose(n, q, p), q);
  DEFINE_ARRAY(float, r, size, 8);
  RUN_AND_PRINT(run_gemm_f32(n, r, p, q), r);
  run_histogram(size, bins, key);
  PRINT_HASH("histogram", bins, BINS);
  run_histogram_reduce(size / 2, bins, key);
  PRINT_HASH("histogram", bins, BINS);
  run_softmax(n, n, r, p);
  printWeightedSum("softmax", r, size);
  run_nbody(200, r, p);
  printWeightedSum("nbody", r, 600);
  run_nbody_flat(200, r, q);
  printWeightedSum("nbody", r, 600);
}
#endif
