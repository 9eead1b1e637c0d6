// Selects a module's PTX image, loads it and looks up its kernels.
#include "host/backends/cuda/Program.h"

#include "host/backends/common/Cleanup.h"

#include <charconv>
#include <string_view>

namespace loopgrid::cuda {

uint32_t rankTarget(std::string_view target, uint32_t capability) {
  constexpr std::string_view prefix = "sm_";
  if (!target.starts_with(prefix))
    return 0;
  target.remove_prefix(prefix.size());
  uint32_t required = 0;
  const char *end = std::to_address(target.end());
  // PTX is forward compatible, unless a suffix as in sm_90a makes it architecture-specific.
  const bool isArchSpecific =
      std::from_chars(std::to_address(target.begin()), end, required).ptr != end;
  return (isArchSpecific ? required == capability : required <= capability) ? required : 0;
}

namespace {

class PtxProgram final : public Program {
public:
  PtxProgram(Context &context, const abi::Image &image, uint32_t maxSharedBytes)
      : context(context), maxSharedBytes(maxSharedBytes) {
    std::array<char, 4096> log{};
    std::array options{JitOption::ErrorLogBuffer, JitOption::ErrorLogBufferSizeBytes};
    std::array<uintptr_t, 2> values{reinterpret_cast<uintptr_t>(log.data()), log.size() - 1};
    const auto driver = context.makeCurrent();
    const Result result = driver->moduleLoadData.callUnchecked(&module, image.data, options.size(),
                                                               options.data(), values.data());
    if (result != Result::Success)
      driver->moduleLoadData.throwError(result, log[0] ? std::string("\n") + log.data() : "");
  }

  ~PtxProgram() override {
    tryCleanup([&] { context.makeCurrent()->moduleUnload(module); });
  }

  std::unique_ptr<Kernel> loadKernel(const abi::Variant &variant) override {
    const auto driver = context.makeCurrent();
    auto function = std::make_unique<Function>();
    const Result result =
        driver->moduleGetFunction.callUnchecked(&function->handle, module, variant.symbol);
    // The plugin omits only the kernels that it could not link.
    if (result == Result::NotFound)
      throw Error("this nest calls libm, and was compiled without CUDA's libdevice; "
                  "install the CUDA toolkit or set CUDA_HOME, and recompile");
    driver->moduleGetFunction.checkStatus(result);
    const auto getAttribute = [&](FunctionAttribute attribute) {
      int value = 0;
      driver->funcGetAttribute(&value, attribute, function->handle);
      return static_cast<uint32_t>(value);
    };
    function->resources = {.maxBlockSize = getAttribute(FunctionAttribute::MaxThreadsPerBlock),
                           .registers = getAttribute(FunctionAttribute::NumRegs),
                           .sharedBytes = getAttribute(FunctionAttribute::SharedSizeBytes)};
    function->maxDynamicBytes = maxSharedBytes - function->resources.sharedBytes;
    return function;
  }

private:
  Context &context;
  uint32_t maxSharedBytes;
  ModuleHandle module = nullptr;
};

} // namespace

void Function::allowSharedBytes(const Context::Scope &driver, uint32_t dynamicBytes) const {
  constexpr uint32_t defaultLimit = 48 << 10;
  if (resources.sharedBytes + dynamicBytes <= defaultLimit || isLimitRaised)
    return;
  driver->funcSetAttribute(handle, FunctionAttribute::MaxDynamicSharedSizeBytes,
                           static_cast<int>(maxDynamicBytes));
  isLimitRaised = true;
}

std::unique_ptr<Program> loadProgram(Context &context, const abi::Module &module,
                                     uint32_t capability, uint32_t maxSharedBytes) {
  const abi::Image *best = nullptr;
  uint32_t bestRank = 0;
  for (const abi::Image &image : std::span(module.images, module.imageCount)) {
    if (const uint32_t imageRank = rankTarget(image.target, capability); imageRank > bestRank) {
      best = &image;
      bestRank = imageRank;
    }
  }
  return best ? std::make_unique<PtxProgram>(context, *best, maxSharedBytes) : nullptr;
}

} // namespace loopgrid::cuda
