// Finds a directive's associated loops, and marks loops for the IR stages.
#pragma once

#include "frontend/common/Privates.h"

namespace loopgrid {

/// The arguments of one loop's marker calls.
struct LoopMarkers {
  clang::SourceLocation location;
  marker::ParallelismMode parallelism = marker::ParallelismMode::None;
  uint32_t levels = 0;
  uint32_t blockDims = 0;
  uint32_t threadDims = 0;
  std::vector<PrivateVariable> privates;
};

/// Returns `statement` without its attributes if it is a `for` or range-`for`; otherwise null.
clang::Stmt *getForLoop(clang::Stmt *statement);

/// The iteration variable of `loop`, or null.
clang::VarDecl *getLoopVariable(clang::Stmt &loop);

/// A reference to the index of `loop` in its header, if the index is declared outside the loop and
/// its condition tests it; or null.
clang::DeclRefExpr *findExternalIndex(clang::Stmt &loop);

struct AssociatedLoops {
  /// Outermost first.
  std::vector<clang::Stmt *> loops;
  /// The number of outer loops that are perfectly nested.
  size_t perfectDepth = 0;
};

/// The loops in `statement` that are associated with `directive`. Reports those that `blocks` and
/// `threads` cannot map; Clang has checked the others.
AssociatedLoops findAssociatedLoops(clang::ASTContext &context, const Directive &directive,
                                    clang::Stmt &statement);

/// Returns the `for` loop `statement` with its marker calls. Modifies the loop's body in place.
clang::Stmt *markLoop(clang::FunctionDecl &function, clang::Stmt &statement,
                      const LoopMarkers &markers);

} // namespace loopgrid
