// AMD's GPUs. The image is an HSA code object.
#pragma once

#include "targets/GpuTarget.h"

namespace loopgrid {

std::unique_ptr<GpuTarget> createAmdgcnTarget(llvm::StringRef name);

} // namespace loopgrid
