// NVIDIA's GPUs. The image is PTX, which the driver JIT-compiles for the installed GPU.
#pragma once

#include "targets/GpuTarget.h"

namespace loopgrid {

std::unique_ptr<GpuTarget> createNvptxTarget(llvm::StringRef name);

} // namespace loopgrid
