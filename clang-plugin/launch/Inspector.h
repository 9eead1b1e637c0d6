// Builds `abi::Nest::inspector`: the nest's address slice, which runs on the host to compute
// data-dependent footprints.
#pragma once

#include "analysis/memory/AddressSlice.h"
#include "analysis/memory/FootprintAccesses.h"
#include "nest/KernelArguments.h"

namespace loopgrid {

class Inspector {
public:
  explicit Inspector(const Nest &nest) : nest(nest), slice(nest) {}

  /// Adds probes for `accesses` of a direct or indirect `array`. `index` is the index of its root
  /// array in `abi::Nest::arrays`. Returns false if the footprint cannot be computed.
  bool addProbes(const Array &array, llvm::ArrayRef<FootprintAccess> accesses, unsigned index);

  /// Adds a probe for the normal exit. Returns false if that cannot be evaluated before the launch.
  bool addCompletionProbe() { return probesCompletion = slice.tryAdd({}, nest.exit); }

  /// Returns the flags `abi::Inspected` and `abi::IndirectInspected` that apply to `root`.
  uint32_t getArrayFlags(const Array &root) const;
  /// Returns true if the slice loads memory that the nest may write, and so is valid only if the
  /// parallel loops carry no dependence.
  bool requiresIndependence() const;

  struct RoundingResult {
    /// The indices of the arrays whose inspected footprint holds only for the CPU.
    llvm::SmallVector<unsigned> deviceDependentArrays;
    bool isEnforced = false; ///< the nest was changed to round as the inspector does
  };
  /// Makes devices compute the same branches and subscripts as the inspector, where possible.
  /// `transformed` is the inspector's nest. Call it once, before `buildFunction`.
  RoundingResult matchRounding(Nest &transformed);

  /// The function computes nothing unless `isValid`, an `i1` of the prologue, is true. Returns null
  /// if there are no probes.
  llvm::Function *buildFunction(KernelArguments &arguments, llvm::Value *isValid);

  /// An access whose address the inspector records.
  struct Probe {
    enum class Kind : uint8_t { Read, Write };

    Kind kind;
    const Access *access;
    unsigned index;
  };

private:
  bool addProbes(llvm::ArrayRef<Probe> newProbes);

  const Nest &nest;
  AddressSlice slice;
  std::vector<Probe> probes;
  bool probesCompletion = false;
};

} // namespace loopgrid
