// Search paths of the vendors' math libraries. `loopgrid-info` links this file, without LLVM.
#pragma once

#include <string>
#include <vector>

namespace loopgrid {

struct MathLibrary {
  std::vector<std::string> paths; ///< in search order
  const char *advice;             ///< completes "... needs"
};

MathLibrary getOcmlLibrary();
MathLibrary getLibdeviceLibrary();

} // namespace loopgrid
