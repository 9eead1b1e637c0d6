// The emitter of each mapping. It fills the empty `kernel.function` and the buffer sizes of
// `kernel.variantInfo`.
#pragma once

#include "lowering/Kernels.h"

namespace loopgrid {

void emitKernel(const ContiguousRangeMapping &, Kernel &kernel, KernelArguments &arguments);
void emitKernel(const RowTeamMapping &, Kernel &kernel, KernelArguments &arguments);
void emitKernel(const ColumnTeamMapping &, Kernel &kernel, KernelArguments &arguments);
void emitKernel(const TileMapping &, Kernel &kernel, KernelArguments &arguments);
void emitKernel(const CpuMapping &, Kernel &kernel, KernelArguments &arguments);

} // namespace loopgrid
