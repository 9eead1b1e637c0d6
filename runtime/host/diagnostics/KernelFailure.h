// A kernel's call of `abort`, `exit` or the like, which the host repeats.
#pragma once

#include "abi/Report.h"
#include "host/diagnostics/Messages.h"

#include <vector>

namespace loopgrid {

class KernelFailure : public LocatedError {
public:
  /// `text` and `status` are as in `abi::ReportBuffer`.
  KernelFailure(std::string_view text, int status);

  /// Ends the program as the kernel's call would have. Returns for `abi::FailureKind::Error`.
  void repeatOnHost() const;

private:
  abi::FailureKind kind;
  int status;
  std::vector<std::string> fields; ///< the located message first
};

} // namespace loopgrid
