// Copies host memory on several cores.
#include "host/backends/common/HostCopy.h"

#include "host/support/Threads.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <emmintrin.h>

namespace loopgrid {
namespace {

/// One core cannot saturate the PCIe link. A chunk of this size amortizes a thread's wake-up.
constexpr size_t chunkBytes = size_t{128} << 10;
constexpr uint32_t maxThreads = 16;

void copyNonTemporal(char *to, const char *from, size_t bytes) {
  constexpr size_t lineBytes = 64;
  size_t offset = std::min(bytes, -reinterpret_cast<uintptr_t>(to) % lineBytes);
  std::memcpy(to, from, offset);
  for (; offset + lineBytes <= bytes; offset += lineBytes) {
    const auto *source = reinterpret_cast<const __m128i *>(from + offset);
    auto *destination = reinterpret_cast<__m128i *>(to + offset);
#pragma GCC unroll 4
    for (size_t index = 0; index < lineBytes / sizeof(__m128i); ++index)
      _mm_stream_si128(destination + index, _mm_loadu_si128(source + index));
  }
  std::memcpy(to + offset, from + offset, bytes - offset);
  _mm_sfence();
}

} // namespace

void copyInParallel(char *to, const char *from, size_t bytes, StoreKind storeKind) {
  const size_t chunkCount = (bytes + chunkBytes - 1) / chunkBytes;
  if (chunkCount <= 2) {
    std::memcpy(to, from, bytes);
    return;
  }
  // The thread count is independent of `chunkCount`, since OpenMP resizes its pool slowly.
  forEachOnThreads(chunkCount, std::min(getAvailableThreadCount(), maxThreads),
                   [&](size_t chunkIndex) {
                     const size_t offset = chunkIndex * chunkBytes;
                     const size_t length = std::min(chunkBytes, bytes - offset);
                     if (storeKind == StoreKind::Streaming)
                       copyNonTemporal(to + offset, from + offset, length);
                     else
                       std::memcpy(to + offset, from + offset, length);
                   });
}

} // namespace loopgrid
