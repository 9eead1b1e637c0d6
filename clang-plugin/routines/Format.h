// The object file format for constructs that call a routine defined in another file.
//
// An object file embeds the IR of the routines that it defines. A function with a construct that
// calls an external routine is deferred: the object embeds its IR and has no machine code for it.
// At link time, `LinkRoutines.cpp` links both modules and runs the pipeline on the result. Such a
// routine is thus inlined, analyzed and scheduled like one in the same file.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace loopgrid::routines {

/// Both sections hold modules, each a `uint32_t` length and then bitcode. Routines are
/// `available_externally` there, since their object has the host's code.
inline constexpr llvm::StringLiteral definedSection = "loopgrid_routines";
inline constexpr llvm::StringLiteral deferredSection = "loopgrid_deferred";

// The flags of a deferred module. The first is a list of targets, empty for the default.
inline constexpr llvm::StringLiteral targetsFlag = "loopgrid-targets";
inline constexpr llvm::StringLiteral stripLinesFlag = "loopgrid-strip-lines";
inline constexpr llvm::StringLiteral passedRemarksFlag = "loopgrid-passed-remarks";
inline constexpr llvm::StringLiteral missedRemarksFlag = "loopgrid-missed-remarks";

} // namespace loopgrid::routines
