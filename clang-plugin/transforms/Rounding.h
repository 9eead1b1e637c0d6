// Makes devices round as the inspector does, so that no access falls outside its footprint.
#pragma once

#include "nest/Nest.h"

namespace loopgrid {

using InstructionFilter = llvm::function_ref<bool(const llvm::Instruction *)>;

/// Returns true if the result depends on a vendor's math library, or on the order of threads.
bool isDeviceDependent(const llvm::Instruction &instruction);

/// Returns true if threads may reassociate a floating-point reduction of `loop` that `isSelected`.
bool mayReassociateReduction(const Loop &loop, InstructionFilter isSelected);

/// Makes the selected instructions of `nest` bit-identical to the host on every device: they are
/// contracted only as on the host, and their reductions are serial. Returns the new instructions.
llvm::SmallVector<const llvm::Value *> enforceHostRounding(Nest &nest,
                                                           InstructionFilter isSelected);

} // namespace loopgrid
