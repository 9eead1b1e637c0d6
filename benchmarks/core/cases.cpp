// The sizes of the nests in loops.c, and a double-precision reference for each.
#include "driver.h"

namespace {

// On a CPU the cubic and quadratic nests would take minutes at a GPU's sizes.
#ifdef CPU_SIZES
constexpr int floatProductSide = 1024, doubleProductSide = 1024, bodyCount = 8192;
#else
constexpr int floatProductSide = 4096, doubleProductSide = 2048, bodyCount = 32768;
#endif
constexpr long largeSize = 1 << 26;

Array<double> &getDoubles() {
  static Array<double> array(4 * largeSize, [](long i) { return sampleUniform(0, i); });
  return array;
}

Array<float> &getFloats() {
  static Array<float> array(largeSize, [](long i) { return sampleUniform(1, i); });
  return array;
}

template <class Term>
double sumSeries(long n, Term term) {
  double sum = 0;
  for (long i = 0; i < n; i++)
    sum += term(i);
  return sum;
}

bool isOnEdge(long index, int side) { return index % side == 0 || index % side == side - 1; }

double checkTriad(const entry &e, int n) {
  auto [h, d] = getDoubles();
  return measureAndCheck<double>(
      n, [&](double *a) { callEntry(e, n, a, d, d + largeSize, 3.0); },
      [&](long i) { return h[i] + 3 * h[largeSize + i]; });
}

double checkDot(const entry &e) {
  auto [h, d] = getDoubles();
  double actual = 0;
  measureCalls([&] { actual = callEntry<double>(e, int(largeSize), d, d + largeSize); });
  return std::abs(actual / sumSeries(largeSize, [&](long i) { return h[i] * h[largeSize + i]; }) -
                  1);
}

double checkSum(const entry &e, int n) {
  auto [h, d] = getDoubles();
  double actual = 0;
  measureCalls([&] { actual = callEntry<double>(e, n, d); });
  return std::abs(actual / sumSeries(n, [&](long i) { return h[i]; }) - 1);
}

double checkJacobi(const entry &e) {
  constexpr int n = 8192;
  auto [h, d] = getDoubles();
  auto getExpected = [&](long p) -> double {
    return isOnEdge(p, n) || isOnEdge(p / n, n)
               ? NAN
               : 0.25 * (h[p - n] + h[p + n] + h[p - 1] + h[p + 1]);
  };
  double actual = 0, change = 0;
  const double error = measureAndCheck<double>(
      largeSize, [&](double *b) { actual = callEntry<double>(e, n, b, d); }, getExpected);
  for (long p = 0; p < largeSize; p++)
    change = std::max(change, std::abs(getExpected(p) - h[p]));
  return error + std::abs(actual / change - 1);
}

double checkStencil3d(const entry &e) {
  constexpr int n = 512;
  auto [h, d] = getDoubles();
  auto getExpected = [&](long p) -> double {
    if (isOnEdge(p, n) || isOnEdge(p / n, n) || isOnEdge(p / n / n, n))
      return NAN;
    return 0.4 * h[p] +
           0.1 * (h[p - 1] + h[p + 1] + h[p - n] + h[p + n] + h[p - n * n] + h[p + n * n]);
  };
  return measureAndCheck<double>(
      2 * largeSize, [&](double *b) { callEntry(e, n, b, d); }, getExpected);
}

double checkTranspose(const entry &e) {
  constexpr int n = 8192;
  auto [h, d] = getFloats();
  return measureAndCheck<float>(
      largeSize, [&](float *b) { callEntry(e, n, b, d); },
      [&](long p) { return h[p % n * n + p / n]; });
}

template <class T>
double checkProduct(const entry &e, int n, Array<T> &a) {
  auto getExpected = [&](long p) {
    return sumSeries(
        n, [&](long k) { return double(a.host[p / n * n + k]) * a.host[n * n + k * n + p % n]; });
  };
  return measureAndCheck<T>(
      n * n, [&](T *c) { callEntry(e, n, c, a.device, a.device + n * n); }, getExpected, 1021);
}

double checkMatvec(const entry &e) {
  constexpr int n = 16384;
  auto [h, d] = getDoubles();
  static Array<double> x(n, [](long i) { return sampleUniform(2, i); });
  auto getExpected = [&](long i) {
    return sumSeries(n, [&](long j) { return h[i * n + j] * x.host[j]; });
  };
  return measureAndCheck<double>(
      n, [&](double *y) { callEntry(e, n, y, d, x.device); }, getExpected);
}

double checkColumnSums(const entry &e, int rows, int columns) {
  auto [h, d] = getDoubles();
  std::vector<double> sums(columns);
  for (long i = 0; i < rows; i++)
    for (long j = 0; j < columns; j++)
      sums[j] += h[i * columns + j];
  return measureAndCheck<double>(
      columns, [&](double *y) { callEntry(e, rows, columns, y, d); },
      [&](long j) { return sums[j]; });
}

double checkWrongOrder(const entry &e) {
  auto [h, d] = getDoubles();
  return measureAndCheck<double>(
      largeSize, [&](double *b) { callEntry(e, 8192, b, d); },
      [&](long p) { return 2 * h[p] + 1; });
}

// Row lengths follow a Pareto law from 4 to 32768 (median 7, mean 20); columns are uniform.
double checkSpmv(const entry &e) {
  constexpr int n = 1 << 21;
  auto [h, d] = getDoubles();
  std::vector<int> start(n + 1);
  for (int i = 0; i < n; i++)
    start[i + 1] = start[i] + int(std::min(32768.0, 4 * pow(1 - sampleUniform(3, i), -1 / 1.2)));
  Array<int> row(n + 1, [&](long i) { return start[i]; });
  Array<int> column(start[n], [](long k) { return sampleUniform(4, k) * n; });
  auto getExpected = [&](long i) {
    return sumSeries(start[i + 1] - start[i], [&](long k) {
      return h[start[i] + k] * h[2 * largeSize + column.host[start[i] + k]];
    });
  };
  return measureAndCheck<double>(
      n, [&](double *y) { callEntry(e, n, y, row.device, column.device, d, d + 2 * largeSize); },
      getExpected);
}

double checkHistogram(const entry &e) {
  static Array<int> key(largeSize, [](long i) { return sampleUniform(5, i) * int(BINS); });
  std::vector<unsigned> bins(BINS, ~0U), expected(BINS);
  measureCalls([&] { callEntry(e, int(largeSize), bins.data(), key.device); });
  for (long i = 0; i < largeSize; i++)
    expected[key.host[i]]++;
  return bins != expected;
}

double checkSoftmax(const entry &e) {
  constexpr int rows = 16384, columns = 4096;
  auto [h, d] = getFloats();
  auto getExponential = [&](long p) { return std::exp(double(h[p])); };
  std::vector<double> sums(rows);
  runInParallel(rows, [&](long i, int) {
    sums[i] = sumSeries(columns, [&](long j) { return getExponential(i * columns + j); });
  });
  return measureAndCheck<float>(
      largeSize, [&](float *b) { callEntry(e, rows, columns, b, d); },
      [&](long p) { return getExponential(p) / sums[p / columns]; });
}

double checkNbody(const entry &e) {
  constexpr int n = bodyCount;
  auto [h, d] = getFloats();
  auto getExpected = [&](long p) {
    return sumSeries(n, [&](long j) {
      double squared = SOFTENING, delta[3];
      for (int c = 0; c < 3; c++) {
        delta[c] = double(h[c * n + j]) - h[c * n + p % n];
        squared += delta[c] * delta[c];
      }
      return h[3 * n + j] * delta[p / n] / (squared * sqrt(squared));
    });
  };
  return measureAndCheck<float>(3 * n, [&](float *f) { callEntry(e, n, f, d); }, getExpected, 23);
}

double checkTriangular(const entry &e) {
  constexpr int n = 8192;
  auto [h, d] = getDoubles();
  return measureAndCheck<double>(
      largeSize, [&](double *c) { callEntry(e, n, c, d, d + largeSize); },
      [&](long p) { return p % n <= p / n ? h[p] + h[largeSize + p] : NAN; });
}

constexpr size_t transferBytes = 256 << 20;

double checkCopyToDevice(const entry &e) {
  double *h = getDoubles().host;
  return measureAndCheck<double>(
      transferBytes / sizeof *h, [&](double *to) { callEntry(e, to, h, transferBytes); },
      [&](long i) { return h[i]; });
}

double checkCopyToHost(const entry &e) {
  auto [h, d] = getDoubles();
  std::vector<double> to(transferBytes / sizeof *h);
  measureCalls([&] { callEntry(e, to.data(), d, transferBytes); });
  return !std::equal(to.begin(), to.end(), h);
}

} // namespace

std::map<std::string, Case> getCases() {
  constexpr double floatTolerance = 1e-4, doubleTolerance = 1e-10;
  return {
      {"triad", {doubleTolerance, [](auto &e) { return checkTriad(e, largeSize); }}},
      {"triad_1k", {doubleTolerance, [](auto &e) { return checkTriad(e, 1024); }}},
      {"dot", {doubleTolerance, checkDot}},
      {"sum_1k", {doubleTolerance, [](auto &e) { return checkSum(e, 1024); }}},
      {"sum_1m", {doubleTolerance, [](auto &e) { return checkSum(e, 1 << 20); }}},
      {"jacobi", {doubleTolerance, checkJacobi}},
      {"stencil3d", {doubleTolerance, checkStencil3d}},
      {"transpose", {floatTolerance, checkTranspose}},
      {"gemm_f32",
       {floatTolerance, [](auto &e) { return checkProduct(e, floatProductSide, getFloats()); }}},
      {"gemm_f64",
       {doubleTolerance, [](auto &e) { return checkProduct(e, doubleProductSide, getDoubles()); }}},
      {"matvec", {doubleTolerance, checkMatvec}},
      {"colsum", {doubleTolerance, [](auto &e) { return checkColumnSums(e, 16384, 16384); }}},
      {"colsum_skinny",
       {doubleTolerance, [](auto &e) { return checkColumnSums(e, 1 << 22, SKINNY); }}},
      {"wrong_order", {doubleTolerance, checkWrongOrder}},
      {"spmv", {doubleTolerance, checkSpmv}},
      {"histogram", {doubleTolerance, checkHistogram}},
      {"softmax", {floatTolerance, checkSoftmax}},
      {"nbody", {floatTolerance, checkNbody}},
      {"triangular", {doubleTolerance, checkTriangular}},
      {"h2d", {doubleTolerance, checkCopyToDevice}},
      {"d2h", {doubleTolerance, checkCopyToHost}},
  };
}
