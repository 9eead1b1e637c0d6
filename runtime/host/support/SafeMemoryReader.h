// Reads host memory that may be unmapped.
#pragma once

#include "host/support/Range.h"

#include <array>

namespace loopgrid {

/// Not thread-safe. Only memory outside the thread's stack, the `brk` heap and the program's data
/// segment costs a system call, once for each page until `invalidateCache`.
class SafeMemoryReader {
public:
  /// Copies `range` to `destination`, or returns false if it is unreadable.
  bool tryRead(void *destination, Range range);
  /// Whether a page inside `range` cannot be read. Its first and last byte must be readable.
  bool hasUnreadablePage(Range range);
  bool canRead(Range range);
  /// Call it whenever memory may have been unmapped.
  void invalidateCache() { pageCount = 0; }

private:
  bool isKnownReadable(Range range);

  std::array<Range, 8> readablePages;
  size_t pageCount = 0;
};

} // namespace loopgrid
