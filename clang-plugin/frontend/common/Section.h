// Computes the address range that a clause's variable or array section denotes.
#pragma once

#include "frontend/common/ASTBuilder.h"

#include <optional>

namespace loopgrid {

/// One subscript of a section. All three are `int64`s.
struct Dimension {
  clang::Expr *lower;
  clang::Expr *length;
  clang::Expr *stride; ///< in bytes
};

/// The part of a section within one array. `bytes` extends from its first element to its last.
struct Span {
  std::vector<Dimension> dimensions;
  clang::Expr *offset = nullptr;
  clang::Expr *bytes = nullptr;
};

/// The expressions have no side effects, so they can be evaluated any number of times.
struct Section {
  std::string text;
  /// The expression without its ranges: `s.a` for `s.a[0:n]`.
  clang::Expr *root = nullptr;
  clang::Expr *base = nullptr;           ///< a `void *`: the root's address, or the pointer's value
  clang::Expr *pointerAddress = nullptr; ///< a `void *`: see `loopgrid_data`
  /// One for each level of indirection.
  std::vector<Span> spans;
  clang::QualType elementType;
};

/// The object that a pointer without a range denotes.
enum class BarePointer : uint8_t { Pointer, Pointee };

/// Emits the evaluation of the bounds into `builder`. Returns nullopt after reporting an error.
std::optional<Section> evaluateSection(ASTBuilder &builder, clang::Expr &variable,
                                       BarePointer barePointer);

/// Prints `expression` in source form, without the substitutions that made Clang accept a section.
std::string printExpression(const clang::ASTContext &context, const clang::Expr &expression);

/// The type of `root`. A parameter that is declared as an array has that array's type.
clang::QualType getDeclaredType(clang::Expr &root);

/// Whether `variable` is a pointer with no range, and so denotes the pointer object.
bool isBarePointer(clang::Expr &variable);

/// `variable` without its ranges.
clang::Expr *getSectionRoot(clang::Expr &variable);

} // namespace loopgrid
