// Integer polynomials over IR values, which represent subscripts and loop bounds.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <map>
#include <optional>

namespace llvm {
class IRBuilderBase;
class Value;
class raw_ostream;
} // namespace llvm

namespace loopgrid {

/// A signed integer of up to 64 bits: an induction variable, a loop invariant, or an opaque value
/// that the body computes or loads.
struct Variable {
  unsigned id; ///< gives variables a deterministic order
  llvm::Value *value;

  bool operator==(const Variable &other) const { return id == other.id; }
  bool operator<(const Variable &other) const { return id < other.id; }
};

/// Canonical, so equal polynomials compare equal. Arithmetic is modulo 2^64.
class Polynomial {
public:
  /// Sorted, with a variable repeated for each power. Empty for the constant term.
  using Monomial = llvm::SmallVector<Variable, 3>;

  Polynomial() = default;
  explicit Polynomial(int64_t constant, Monomial monomial = {});

  const std::map<Monomial, int64_t> &getTerms() const { return coefficients; }
  std::optional<int64_t> getConstant() const;
  bool hasVariable(llvm::function_ref<bool(llvm::Value *)> predicate) const;
  bool usesVariable(const llvm::Value *variable) const;
  /// Returns the terms that contain `variable`, each divided by it once.
  Polynomial getCoefficient(const llvm::Value *variable) const;
  /// Returns the terms that do not contain `variable`.
  Polynomial dropTermsWith(const llvm::Value *variable) const;

  /// Maps each monomial in the `isVarying` variables, including the empty one, to its coefficient.
  std::map<Monomial, Polynomial>
  collectFactors(llvm::function_ref<bool(llvm::Value *)> isVarying) const;

  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const;
  Polynomial operator*(const Polynomial &other) const;
  Polynomial operator*(int64_t factor) const { return *this * Polynomial(factor); }
  bool operator==(const Polynomial &other) const { return coefficients == other.coefficients; }
  bool operator<(const Polynomial &other) const { return coefficients < other.coefficients; }

  /// Emits the polynomial as an `i64`, with `getValue(v)` substituted for each variable `v`.
  llvm::Value *emitValue(llvm::IRBuilderBase &builder,
                         llvm::function_ref<llvm::Value *(llvm::Value *)> getValue) const;
  void printTerms(llvm::raw_ostream &out) const;

private:
  void addTerm(const Monomial &monomial, int64_t coefficient);

  std::map<Monomial, int64_t> coefficients;
};

} // namespace loopgrid
