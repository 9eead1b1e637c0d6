// A multithreaded memcpy that matches the bandwidth of the link to a GPU.
#pragma once

#include <cstddef>

namespace loopgrid {

enum class StoreKind {
  Cached,
  /// Non-temporal stores avoid reading the destination: 12 GB/s against 8 on one EPYC core.
  Streaming,
};

/// Uses the OpenMP runtime's threads if `bytes` is large enough to amortize their wake-up.
void copyInParallel(char *to, const char *from, size_t bytes, StoreKind storeKind);

} // namespace loopgrid
