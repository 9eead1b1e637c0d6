// Source-level names of struct members, for diagnostics. See also `getSourceName`.
//
// The IR name of a struct, or of a pointer to one, lists its members by offset, with `:` for a dot:
// `a{0=:size,8=:data,16=}`. Passes that preserve the name thus preserve the list.
#pragma once

#include <llvm/IR/Value.h>

#include <string>

namespace loopgrid {

/// Returns the source-level name of the object at `address`, such as `grid->size`.
std::string getPointeeName(const llvm::Value *address);

/// Gives `copy` the source-level name and the member list of `original`.
void copySourceName(llvm::Value &copy, const llvm::Value &original);

} // namespace loopgrid
