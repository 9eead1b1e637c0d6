// Finds a function's compute constructs and prepares them for analysis.
#pragma once

#include "abi/Construct.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassManager.h>

#include <vector>

namespace loopgrid {

struct ComputeRegion {
  llvm::CallInst *begin;
  llvm::SmallVector<llvm::CallInst *, 2> ends;
  /// The blocks between the markers, entry first, excluding those of nested constructs.
  llvm::SetVector<llvm::BasicBlock *> blocks;

  llvm::Value *getConstruct() const { return begin->getArgOperand(0); }
  loopgrid::abi::Directive getDirective() const;
};

/// Returns the functions that contain a compute construct.
std::vector<llvm::Function *> findFunctionsWithRegions(llvm::Module &module);

/// Splits blocks at the markers, so that a region is a set of whole blocks.
std::vector<ComputeRegion> findRegions(llvm::Function &function);

/// Inlines the regions' calls, lowers their clauses and loop markers, and simplifies `function`.
std::vector<ComputeRegion> prepareRegions(llvm::Function &function,
                                          llvm::FunctionAnalysisManager &analyses);

/// Returns true if `module` contained a marker.
bool eraseMarkers(llvm::Module &module);

} // namespace loopgrid
