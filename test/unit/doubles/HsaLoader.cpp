// The double's code objects and executables.
#include "Hsa.h"

#include <hsa/hsa_ven_amd_loader.h>

using namespace doubles;
using namespace doubles::hsa;

namespace {

struct Executable {
  uint64_t reader = 0;
  hsa_agent_t agent{};
  bool frozen = false;
};

struct Symbol {
  uint64_t executable;
  const Kernel *kernel;
  std::array<char, 64> descriptor;
};

/// Handles are not addresses, so the host cannot dereference a kernel object.
uint64_t nextHandle = 1;
std::map<uint64_t, const Image *> readers;
std::map<uint64_t, Executable> executables;
std::map<uint64_t, Symbol> symbols;

/// The offsets are those of AMDGPUUsage.
std::array<char, 64> makeDescriptor(const Kernel &kernel) {
  const std::string &processor = getMachine().hardware.processor;
  const uint32_t granule = processor == "gfx906" || processor == "gfx908" ? 4 : 8;
  constexpr uint32_t otherResourceBits = 0xffffffc0;
  std::array<char, 64> bytes{};
  writeResult(&bytes[0], kernel.sharedBytes);
  writeResult(&bytes[4], kernel.privateBytes);
  writeResult(&bytes[8], kernel.argumentCount * 8 + 256);
  writeResult(&bytes[48], (kernel.registers - 1) / granule | otherResourceBits);
  writeResult(&bytes[56], static_cast<uint16_t>(kernel.dynamicStack << 11 | 1 << 10));
  return bytes;
}

template <class Object>
hsa_status_t createHandle(std::map<uint64_t, Object> &table, const Object &object,
                          uint64_t &handle) {
  handle = nextHandle++;
  table[handle] = object;
  ++getMachine().liveHandles;
  return HSA_STATUS_SUCCESS;
}

} // namespace

void hsa::resetLoader() {
  readers.clear();
  executables.clear();
  symbols.clear();
}

const Kernel *hsa::findKernel(uint64_t object, hsa_agent_t agent) {
  const auto symbol = symbols.find(object);
  if (symbol == symbols.end() ||
      executables.at(symbol->second.executable).agent.handle != agent.handle)
    return nullptr;
  return symbol->second.kernel;
}

hsa_status_t hsa_ven_amd_loader_query_host_address(const void *device, const void **host) {
  ENTER_HSA;
  *host = symbols.at(reinterpret_cast<uint64_t>(device)).descriptor.data();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t major, size_t bytes,
                                                  void *table) {
  ENTER_HSA;
  hsa_ven_amd_loader_1_00_pfn_t loader{};
  loader.hsa_ven_amd_loader_query_host_address = hsa_ven_amd_loader_query_host_address;
  if (extension != HSA_EXTENSION_AMD_LOADER || major != 1 || bytes != sizeof loader)
    return reportViolation("the extension is version 1.00 of the loader");
  return writeResult(table, loader);
}

hsa_status_t hsa_code_object_reader_create_from_memory(const void *image, size_t bytes,
                                                       hsa_code_object_reader_t *reader) {
  ENTER_HSA;
  getMachine().checkRule(bytes == sizeof(Image), "a reader gets the whole code object");
  return createHandle(readers, static_cast<const Image *>(image), reader->handle);
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader) {
  ENTER_HSA;
  for (const auto &[handle, executable] : executables)
    getMachine().checkRule(executable.reader != reader.handle ||
                               !getMachine().failedCallName.empty(),
                           "a reader outlives its executable");
  getMachine().liveHandles -= static_cast<int>(readers.erase(reader.handle));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile,
                                       hsa_default_float_rounding_mode_t /*mode*/,
                                       const char * /*options*/, hsa_executable_t *executable) {
  ENTER_HSA;
  getMachine().checkRule(profile == HSA_PROFILE_BASE, "an executable has its agent's profile");
  return createHandle(executables, {}, executable->handle);
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t handle, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader,
                                                   const char * /*options*/,
                                                   hsa_loaded_code_object_t * /*loaded*/) {
  ENTER_HSA;
  Executable &executable = executables.at(handle.handle);
  const Image &image = *readers.at(reader.handle);
  if (executable.frozen || !isGpu(agent) || image.target != getMachine().hardware.processor)
    return reportViolation("a code object is for the GPU that loads it, before the freeze");
  executable = {.reader = reader.handle, .agent = agent};
  getMachine().loadedTarget = image.target;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char * /*options*/) {
  ENTER_HSA;
  executables.at(executable.handle).frozen = true;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_destroy(hsa_executable_t executable) {
  ENTER_HSA;
  std::erase_if(symbols, [&](auto &entry) { return entry.second.executable == executable.handle; });
  getMachine().liveHandles -= static_cast<int>(executables.erase(executable.handle));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t handle, const char *name,
                                               const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *symbol) {
  ENTER_HSA;
  const Executable &executable = executables.at(handle.handle);
  if (!executable.frozen || !agent || agent->handle != executable.agent.handle)
    return reportViolation("a kernel is looked up for its agent, after the freeze");
  for (const Kernel &kernel : readers.at(executable.reader)->kernels) {
    if (kernel.name + ".kd" == name) {
      symbol->handle = nextHandle++;
      symbols[symbol->handle] = {handle.handle, &kernel, makeDescriptor(kernel)};
      return HSA_STATUS_SUCCESS;
    }
  }
  return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t symbol,
                                            hsa_executable_symbol_info_t attribute, void *value) {
  ENTER_HSA;
  if (attribute != HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT || !symbols.contains(symbol.handle))
    return reportViolation("the double knows symbol attribute " + std::to_string(attribute));
  return writeResult(value, symbol.handle);
}
