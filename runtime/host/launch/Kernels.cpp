// The programs and kernels that have been loaded, by object file.
#include "host/launch/Kernels.h"

#include "host/support/ProcessState.h"
#include "host/support/Singleton.h"

#include <list>

namespace loopgrid {
namespace {

struct LoadedModule {
  std::map<Accelerator *, std::unique_ptr<Program>> programs;
  std::list<LoadedNest> nests; ///< declared last, so kernels are destroyed before their programs
};

struct Registry {
  std::mutex mutex;
  std::map<const abi::Module *, LoadedModule> modules;
};

const LoadedNest *getFirstLoaded(const abi::Nest &nest) {
  return static_cast<const LoadedNest *>(
      std::atomic_ref(*nest.state).load(std::memory_order_acquire));
}

const LoadedNest *findLoaded(const Accelerator &accelerator, const abi::Nest &nest) {
  const LoadedNest *loaded = getFirstLoaded(nest);
  while (loaded != nullptr && loaded->accelerator != &accelerator)
    loaded = loaded->next;
  return loaded;
}

} // namespace

const LoadedNest &loadNest(Accelerator &accelerator, const abi::Nest &nest) {
  if (const LoadedNest *loaded = findLoaded(accelerator, nest))
    return *loaded;
  auto &[mutex, modules] = getSingleton<Registry>();
  const std::lock_guard lock(mutex);
  if (const LoadedNest *loaded = findLoaded(accelerator, nest))
    return *loaded;

  const SignalBlocker signalBlocker; // ROCr starts a thread when it first loads code
  LoadedModule &module = modules[nest.module];
  if (!module.programs.contains(&accelerator))
    module.programs.emplace(&accelerator, accelerator.device->loadModule(*nest.module));
  LoadedNest loaded{&nest, &accelerator, getFirstLoaded(nest), {}};
  if (Program *program = module.programs[&accelerator].get())
    for (const abi::Variant &variant : std::span(nest.variants, nest.variantCount))
      loaded.kernels.push_back(
          variant.info.kind == abi::ScheduleKind::Cpu ? nullptr : program->loadKernel(variant));
  LoadedNest &stored = module.nests.emplace_back(std::move(loaded));
  std::atomic_ref(*nest.state).store(&stored, std::memory_order_release);
  return stored;
}

void unloadModule(const abi::Module &module) {
  auto &[mutex, modules] = getSingleton<Registry>();
  const std::lock_guard lock(mutex);
  const auto found = modules.find(&module);
  if (found == modules.end())
    return;
  for (const auto &[accelerator, program] : found->second.programs)
    accelerator->waitForAllStreams();
  for (const LoadedNest &loaded : found->second.nests)
    std::atomic_ref(*loaded.nest->state).store(nullptr);
  modules.erase(found);
}

} // namespace loopgrid
