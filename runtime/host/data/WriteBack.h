// Copies a kernel's output to host memory without storing to any byte that it did not write.
#pragma once

#include "host/support/Range.h"

#include <array>

namespace loopgrid {

/// The bytes that a launch writes of one array, as in `abi::Footprint`.
struct WriteBox {
  Range hull;
  size_t runBytes = 0; ///< zero if any byte of the hull may or may not be written
  std::array<int64_t, 3> count{1, 1, 1}, pitch{};

  bool isExact() const { return runBytes != 0; }
  bool isContiguous() const { return runBytes >= hull.size(); }
  /// An upper bound on the bytes written.
  double countBytes() const {
    const double hullBytes = hull.size();
    return isExact() ? std::min(hullBytes, 1.0 * runBytes * count[0] * count[1] * count[2])
                     : hullBytes;
  }
  bool operator==(const WriteBox &) const = default;
};

/// Orders the dimensions by pitch, and folds those that leave no gap into the run.
WriteBox normalizeBox(WriteBox box);

/// Stores the runs of `box` that lie in `window`. `deviceBytes` is the device copy of `window`.
void scatterBox(const WriteBox &box, Range window, const char *deviceBytes);

/// Stores the bytes of `window` in which `deviceBytes` differs from `snapshot`.
void storeChanges(Range window, const char *deviceBytes, const char *snapshot);

} // namespace loopgrid
