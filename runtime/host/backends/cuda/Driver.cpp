// Formats the CUDA driver's status codes.
#include "host/backends/cuda/Driver.h"

namespace loopgrid::cuda {

std::string Driver::describeStatus(int status) const {
  const char *name = nullptr;
  const char *text = nullptr;
  if (getErrorName.callUnchecked(Result{status}, &name) != Result::Success ||
      getErrorString.callUnchecked(Result{status}, &text) != Result::Success)
    return "CUDA error " + std::to_string(status);
  return std::string(text) + " (" + name + ")";
}

} // namespace loopgrid::cuda
