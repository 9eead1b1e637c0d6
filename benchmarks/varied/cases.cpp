// The sizes of the nests in loops.c. Each is checked against the same source run on the host.
#include "driver.h"

extern "C" const entry references[];

namespace {

constexpr long inputSize = 1 << 25;

template <class T>
Array<T> &getInputs() {
  static Array<T> array(2 * inputSize, [](long i) { return sampleUniform(0, i); });
  return array;
}

const entry &findReference(const std::string &name) {
  const entry *found = references;
  while (found->name != name)
    found++;
  return *found;
}

template <class T>
Case makeCase(long outputs, int n, int m = 0, int k = 0) {
  auto run = [=](const entry &e) {
    auto [h, d] = getInputs<T>();
    const auto expected = std::make_unique_for_overwrite<T[]>(outputs);
    runInParallel(outputs, [&](long i, int) { expected[i] = NAN; });
    callEntry(findReference(e.name), expected.get(), h, h + inputSize, n, m, k);
    return measureAndCheck<T>(
        outputs, [&](T *out) { callEntry(e, out, d, d + inputSize, n, m, k); },
        [&](long i) { return expected[i]; });
  };
  return {sizeof(T) == sizeof(float) ? 1e-4 : 1e-10, run};
}

} // namespace

std::map<std::string, Case> getCases() {
  return {
      {"box9", makeCase<float>(5001 * 6003, 5001, 6003)},
      {"star25", makeCase<float>(300 * 328 * 328, 300, 328, 328)},
      {"convolve5", makeCase<float>(4320 * 7680, 4320, 7680)},
      {"max_pool", makeCase<float>(2560 * 56 * 56, 2560, 56, 56)},
      {"batched_gemm", makeCase<float>(100000 * 16 * 16, 100000, 16)},
      {"gemm_odd", makeCase<float>(1999 * 3001, 1999, 3001, 1023)},
      {"min_plus", makeCase<float>(2000 * 2000, 2000, 2000, 500)},
      {"distances", makeCase<float>(5000 * 4000, 5000, 4000, 64)},
      {"particles", makeCase<float>(7 * 4000001, 4000001)},
      {"channels_last", makeCase<float>(100 * 96 * 56 * 56, 100, 96, 56)},
      {"scale5d", makeCase<float>(10 * 32 * 47 * 47 * 47, 10, 32, 47)},
      {"layer_norm", makeCase<float>(32768 * 1000, 32768, 1000)},
      {"column_norm", makeCase<double>(60000 * 500, 60000, 500)},
      {"short_rows", makeCase<double>(4000000, 4000000, 7)},
      {"unaligned", makeCase<float>(inputSize, inputSize - 5)},
  };
}
