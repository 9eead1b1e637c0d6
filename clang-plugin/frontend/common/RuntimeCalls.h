// Emits the calls of abi/Construct.h for a directive.
#pragma once

#include "frontend/common/Directive.h"

namespace loopgrid {

/// Emits the calls from `loopgrid_open` to `loopgrid_enter`, and returns the construct.
clang::Expr *emitConstructEntry(ASTBuilder &builder, const Directive &directive);

/// Emits a cleanup that closes `construct` on every exit from the scope of `builder`.
void emitConstructCleanup(ASTBuilder &builder, clang::Expr *construct);

/// A `use_device` variable, and the lvalue that replaces it.
struct DeviceAlias {
  clang::Expr *host;
  clang::Expr *device;
};

std::optional<DeviceAlias> emitUseDevice(ASTBuilder &builder, clang::Expr *construct,
                                         clang::Expr &variable);

} // namespace loopgrid
