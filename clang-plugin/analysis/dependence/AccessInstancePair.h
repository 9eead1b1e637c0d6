// Describes one instance of each of two accesses, as formulas over two copies of the variables.
#pragma once

#include "analysis/affine/PresburgerSolver.h"

#include <array>

namespace loopgrid {

enum Side : unsigned { First, Second };

/// Numbers the variables, so that formulas about several pairs of accesses can be combined.
using VariableNumbering = std::map<std::pair<const llvm::Value *, const llvm::Value *>, unsigned>;

/// A variable that both instances share belongs to `First`.
inline Side getSide(const Variable &variable) { return static_cast<Side>(variable.id % 2); }

class AccessInstancePair {
public:
  enum class Precision : uint8_t {
    Bounds, ///< loop bounds only
    Guards, ///< also branch conditions, and the definitions of piecewise variables
  };

  struct Analyses {
    const Nest &nest;
    IterationDomains &domains;
    VariableNumbering &numbering;
  };

  /// Both instances are in the same iteration of `commonLoop`, which may be null, and its parents.
  AccessInstancePair(Analyses analyses, const Access &first, const Access &second,
                     const Loop *commonLoop, Precision precision);

  /// Rewrites an expression of the nest in the variables of the instance `side`.
  Polynomial translateValue(const Polynomial &polynomial, Side side);
  Polynomial translateValue(llvm::Value *integer, Side side);
  /// The trip count if it is a polynomial. It may be negative for a zero-trip loop.
  std::optional<Polynomial> getTripCount(const Loop &loop, Side side);
  /// The domain of the instance `side`, with the definitions of the variables translated so far.
  Formula buildDomain(Side side);
  /// Whether each instance has its own copy of `variable`.
  bool isPerInstance(const Variable &variable) const { return perInstance.contains(variable.id); }

  /// By side: the formulas are over-approximations.
  std::array<bool, 2> isInexact = {false, false};
  /// The no-wrap conditions under which the formulas are valid.
  std::vector<Assumption> assumptions;

private:
  bool isShared(const llvm::Instruction &instruction) const;
  Variable numberVariable(llvm::Value *value, const llvm::Value *key, const llvm::Value *subkey,
                          Side side);
  Polynomial renameVariables(const Variable &variable, Side side);
  Polynomial defineInvariant(llvm::Value *invariant);
  Polynomial defineVariable(const Variable &variable, Side side, Side owner);
  Formula renameVariables(const Formula &formula, Side side);
  Formula renameVariables(const Domain &domain, Side side);

  Analyses analyses;
  std::array<const Access *, 2> accesses;
  const Loop *commonLoop;
  Precision precision;
  std::map<std::pair<const llvm::Value *, Side>, Polynomial> renamed;
  llvm::SmallDenseSet<unsigned> perInstance;
  std::array<std::vector<Formula>, 2> definitions;
};

} // namespace loopgrid
