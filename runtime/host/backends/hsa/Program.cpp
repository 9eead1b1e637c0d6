// Selects a module's code object, loads it and reads its kernel descriptors.
#include "host/backends/hsa/Program.h"

#include <hsa/hsa_ven_amd_loader.h>

#include <bit>
#include <cstring>

namespace loopgrid::hsa {
namespace {

/// The layout is in LLVM's AMDGPUUsage, under "Kernel Descriptor".
struct KernelDescriptor {
  uint32_t groupBytes;
  uint32_t privateBytes;
  uint32_t kernargBytes;
  std::array<uint32_t, 9> unused;
  uint32_t resources1;
  uint32_t resources2;
  uint16_t properties;

  uint32_t getVectorRegisterGranules() const { return (resources1 & 0x3f) + 1; }
  bool usesDynamicStack() const { return (properties >> 11 & 1) != 0; }
};
static_assert(offsetof(KernelDescriptor, resources1) == 48);

/// The stack size per thread when the compiler could not bound it. LLVM assumes the same size for
/// an unknown callee.
constexpr uint32_t dynamicStackBytes = 16 << 10;

/// Reads the loader's host copy of the descriptor, since the GPU's may be inaccessible.
KernelDescriptor readDescriptor(const Runtime &runtime, uint64_t object) {
  const auto loader = queryValue<hsa_ven_amd_loader_1_00_pfn_t>(
      runtime.hsa_system_get_major_extension_table, HSA_EXTENSION_AMD_LOADER, 1,
      sizeof(hsa_ven_amd_loader_1_00_pfn_t));
  const void *copy = nullptr;
  if (const hsa_status_t status =
          loader.hsa_ven_amd_loader_query_host_address(std::bit_cast<const void *>(object), &copy))
    runtime.throwError("hsa_ven_amd_loader_query_host_address", status);
  KernelDescriptor descriptor{};
  std::memcpy(&descriptor, copy, sizeof descriptor);
  return descriptor;
}

class Executable final : public Program {
public:
  Executable(const Agent &agent, const abi::Image &image)
      : agent(agent), runtime(agent.runtime),
        reader(runtime.hsa_code_object_reader_destroy,
               queryValue<hsa_code_object_reader_t>(
                   runtime.hsa_code_object_reader_create_from_memory, image.data, image.bytes)),
        executable(
            runtime.hsa_executable_destroy,
            queryValue<hsa_executable_t>(runtime.hsa_executable_create_alt,
                                         agent.getAttribute<hsa_profile_t>(HSA_AGENT_INFO_PROFILE),
                                         HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, nullptr)) {
    runtime.hsa_executable_load_agent_code_object(*executable, agent.handle, *reader, nullptr,
                                                  nullptr);
    runtime.hsa_executable_freeze(*executable, nullptr);
  }

  std::unique_ptr<Kernel> loadKernel(const abi::Variant &variant) override {
    auto kernel = std::make_unique<LoadedKernel>();
    kernel->object =
        queryValue<uint64_t>(runtime.hsa_executable_symbol_get_info, findSymbol(variant.symbol),
                             HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT);
    const KernelDescriptor descriptor = readDescriptor(runtime, kernel->object);
    kernel->privateBytes =
        descriptor.privateBytes + (descriptor.usesDynamicStack() ? dynamicStackBytes : 0);
    kernel->kernargBytes = descriptor.kernargBytes;
    const uint32_t maxThreads = variant.info.maxBlockSize;
    kernel->resources = {.maxBlockSize = maxThreads ? maxThreads : agent.limits.maxBlockSize,
                         .registers =
                             descriptor.getVectorRegisterGranules() * agent.registers.granule,
                         .sharedBytes = descriptor.groupBytes};
    return kernel;
  }

private:
  hsa_executable_symbol_t findSymbol(const std::string &kernel) const {
    const auto &getSymbol = runtime.hsa_executable_get_symbol_by_name;
    hsa_executable_symbol_t symbol{};
    const hsa_status_t status =
        getSymbol.callUnchecked(*executable, (kernel + ".kd").c_str(), &agent.handle, &symbol);
    // The plugin omits only the kernels that it could not link.
    if (status == HSA_STATUS_ERROR_INVALID_SYMBOL_NAME)
      throw Error("this nest calls libm, and was compiled without the ROCm device libraries; "
                  "install them or set ROCM_PATH, and recompile");
    getSymbol.checkStatus(status);
    return symbol;
  }

  const Agent &agent;
  const Runtime &runtime;
  UniqueHandle<hsa_code_object_reader_t> reader; ///< must outlive the executable
  UniqueHandle<hsa_executable_t> executable;
};

} // namespace

std::unique_ptr<Program> loadProgram(const Agent &agent, const abi::Module &module) {
  for (const abi::Image &image : std::span(module.images, module.imageCount))
    if (image.target == agent.processor)
      return std::make_unique<Executable>(agent, image);
  return nullptr;
}

} // namespace loopgrid::hsa
