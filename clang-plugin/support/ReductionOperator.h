// The operators of reduction clauses, scalar reductions and atomic array updates.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace llvm {
class Constant;
class Type;
} // namespace llvm

namespace loopgrid {

/// A clause names one of the operators up to `LogicalOr`. The variable's type selects the others.
enum class ReductionOperator : uint32_t {
  Add,
  Mul,
  Min,
  Max,
  And,
  Or,
  Xor,
  LogicalAnd,
  LogicalOr,
  UnsignedMin,
  UnsignedMax,
  ComplexMul, ///< on a vector of the real and imaginary parts
  Last,       ///< yields its right operand: the last value assigned
};

/// Returns the source-level spelling of `op`, such as `+` or `max`.
llvm::StringRef getSpelling(ReductionOperator op);
std::optional<ReductionOperator> parseReductionOperator(llvm::StringRef spelling);

/// Whether `x op x` is `x`. Partial results can then start from the variable's initial value.
bool isIdempotent(ReductionOperator op);
/// Returns the value that `op` combines with any `x` to give the bits of `x`, or null if `type` has
/// none, as for a floating-point minimum.
llvm::Constant *getIdentity(ReductionOperator op, llvm::Type *type);

} // namespace loopgrid
