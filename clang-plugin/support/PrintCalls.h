// Recognizes the stdio calls that a kernel can forward to the host.
#pragma once

#include "abi/Report.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace llvm {
class CallBase;
class Value;
} // namespace llvm

namespace loopgrid {

struct PrintCall {
  abi::PrintKind kind;
  llvm::Value *stream = nullptr; ///< null for `PrintKind::Printf`
  llvm::Value *format = nullptr; ///< null if the function implies it, as `puts` does
  llvm::StringRef impliedFormat;
  /// The arguments after the format; for `fwrite`, the address, element size and element count.
  llvm::SmallVector<llvm::Value *> values;
};

/// Matches `printf`, `puts` and `putchar`, their forms that take a stream, `fwrite` and `fflush`.
std::optional<PrintCall> matchPrintCall(const llvm::CallBase &call);

struct PrintAccess {
  llvm::Value *pointer;
  bool mayWrite;      ///< by `%n`
  unsigned byteCount; ///< zero if unknown; otherwise the access only writes
};

/// Returns the memory that the call may access, other than constant strings.
llvm::SmallVector<PrintAccess> findPrintAccesses(const PrintCall &call);

} // namespace loopgrid
