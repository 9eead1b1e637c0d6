// The AST consumer that runs the front end before code generation.
#pragma once

#include "frontend/openacc/Rewriter.h"

#include <functional>
#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace loopgrid {

/// May be called several times for one function. Only the first call sees the original body.
using CandidateSelector = std::function<CandidateLoops(clang::FunctionDecl &)>;

/// Enables OpenACC, and returns a consumer that must precede code generation's. `ownsLocations`
/// means that only Loopgrid needs debug locations.
std::unique_ptr<clang::ASTConsumer> createConsumer(clang::CompilerInstance &compiler,
                                                   bool ownsLocations,

                                                   CandidateSelector selectCandidates = {});

} // namespace loopgrid
