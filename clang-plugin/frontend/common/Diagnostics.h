// Reports errors, warnings and notes about the user's directives.
#pragma once

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/DiagnosticCategories.h>
#include <llvm/ADT/Twine.h>

namespace loopgrid {

inline void reportError(clang::DiagnosticsEngine &diagnostics, clang::SourceLocation location,
                        const llvm::Twine &message) {
  diagnostics.Report(location, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0"))
      << message.str();
}

/// The warning is in the group `-Wopenacc`.
inline void reportWarning(clang::DiagnosticsEngine &diagnostics, clang::SourceLocation location,
                          const llvm::Twine &message) {
  const clang::DiagnosticIDs::CustomDiagDesc description(
      clang::diag::Severity::Warning, "%0", clang::DiagnosticIDs::CLASS_WARNING,
      /*ShowInSystemHeader=*/true, /*ShowInSystemMacro=*/true, clang::diag::Group::OpenACC);
  diagnostics.Report(location, diagnostics.getDiagnosticIDs()->getCustomDiagID(description))
      << message.str();
}

inline void reportNote(clang::DiagnosticsEngine &diagnostics, clang::SourceLocation location,
                       const llvm::Twine &message) {
  diagnostics.Report(location, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Note, "%0"))
      << message.str();
}

} // namespace loopgrid
