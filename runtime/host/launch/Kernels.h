// Loads each nest's kernels onto a device at its first launch there.
#pragma once

#include "host/devices/Accelerator.h"

namespace loopgrid {

/// One nest's kernels on one device.
struct LoadedNest {
  const abi::Nest *nest = nullptr;
  const Accelerator *accelerator = nullptr;
  const LoadedNest *next = nullptr; ///< the same nest on another device
  /// One for each variant, null for the CPU's. Empty if the binary has no code for this device.
  std::vector<std::unique_ptr<Kernel>> kernels;

  const Kernel &getKernel(const abi::Variant &variant) const {
    return *kernels[&variant - nest->variants];
  }
};

/// Takes no lock after the first call for a nest and a device.
const LoadedNest &loadNest(Accelerator &accelerator, const abi::Nest &nest);

/// Waits for the module's launches, and frees what was loaded for it.
void unloadModule(const abi::Module &module);

} // namespace loopgrid
