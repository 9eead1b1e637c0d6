#pragma once

#include <llvm/IR/DebugLoc.h>

#include <string>

namespace loopgrid {

/// Why a loop stays serial, as the text and locations of a diagnostic.
struct SerializationReason {
  llvm::DebugLoc loop;          ///< its `Annotation::location`
  llvm::DebugLoc first, second; ///< the two accesses of the dependence, if any
  std::string message, advice;
  /// The loop is declared independent, but is provably not parallel.
  bool contradictsAnnotation = false;
};

} // namespace loopgrid
