#include "SystemInfo.h"

#include "host/backends/common/Library.h"
#include "host/devices/Devices.h"
#include "host/launch/CpuExecutor.h"
#include "host/support/Settings.h"
#include "host/support/Units.h"
#include "targets/MathLibraries.h"

#include <dlfcn.h>
#include <iomanip>
#include <link.h>
#include <unistd.h>

namespace loopgrid {
namespace {

std::ostream &startRow(std::ostream &out, const std::string &label) {
  return out << "  " << std::left << std::setw(14) << label;
}

std::string formatDim3(const Dim3 &sizes) {
  return std::to_string(sizes[0]) + " x " + std::to_string(sizes[1]) + " x " +
         std::to_string(sizes[2]);
}

void printGpu(std::ostream &out, const Accelerator &gpu) {
  Device &device = *gpu.device;
  const DeviceLimits &limits = device.getLimits();
  startRow(out, getDeviceName(gpu.type) + (" " + std::to_string(gpu.deviceNumber)))
      << device.getDescription() << ", target " << device.getTarget() << ", "
      << formatBytes(device.getMemoryBytes()) << '\n';
  startRow(out, "") << limits.computeUnits << " compute units of " << limits.threadsPerUnit
                    << " threads, in waves of " << limits.waveSize << '\n';
  startRow(out, "") << "a block: " << limits.maxBlockSize << " threads within "
                    << formatDim3(limits.maxBlock) << ", and " << formatBytes(limits.maxSharedBytes)
                    << " of shared memory\n";
  startRow(out, "") << "a grid: " << formatDim3(limits.maxGrid) << " blocks\n";
}

/// Device discovery has already loaded the driver library `soname`, if it is installed.
void printDriver(std::ostream &out, const char *soname, const char *advice) {
  void *library = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
  link_map *loaded = nullptr;
  if (library != nullptr && dlinfo(library, RTLD_DI_LINKMAP, static_cast<void *>(&loaded)) == 0)
    startRow(out, "") << "driver: " << loaded->l_name << '\n';
  else
    startRow(out, "") << "driver: missing; " << advice << '\n';
}

void printDevicesOfType(std::ostream &out, DeviceKind type) {
  for (const std::unique_ptr<Accelerator> &gpu : getAccelerators(type))
    printGpu(out, *gpu);
  if (getAccelerators(type).empty())
    startRow(out, getDeviceName(type)) << "none: " << getDiscoveryError(type) << '\n';
}

void printFile(std::ostream &out, const std::string &label, const std::vector<std::string> &paths,
               const std::string &advice) {
  const auto found = std::ranges::find_if(
      paths, [](const std::string &path) { return access(path.c_str(), R_OK) == 0; });
  startRow(out, label) << (found != paths.end() ? *found : "missing: " + advice) << '\n';
}

void printExecutable(std::ostream &out, const std::string &name, const std::string &neededBy,
                     const std::string &package) {
  printFile(out, name, {LOOPGRID_LLVM_TOOLS "/" + name},
            neededBy + " needs it; install " + package + "-" LOOPGRID_LLVM_MAJOR);
}

} // namespace

void printDevices(std::ostream &out) {
  const DeviceKind requested = getSettings().deviceType;
  out << "Devices\n";
  printDevicesOfType(out, DeviceKind::Amd);
  printDriver(out, amdDriver,
              "for an AMD GPU, install libhsa-runtime64-1, or add ROCm's lib to LD_LIBRARY_PATH");
  printDevicesOfType(out, DeviceKind::Nvidia);
  printDriver(out, nvidiaDriver, "for an NVIDIA GPU, install its driver (nvidia-driver, libcuda1)");
  startRow(out, "cpu") << getAvailableThreadCount() << " threads\n";
  for (const DeviceKind simulator : {DeviceKind::Sim32, DeviceKind::Sim64})
    printGpu(out, *getAccelerators(simulator).front());
  const DeviceKind selected = resolveDeviceType(DeviceKind::Default);
  startRow(out, "in use") << getDeviceName(selected)
                          << (requested != DeviceKind::Default ? ", set by an environment variable"
                              : selected != DeviceKind::Host   ? ", or the CPU where that is faster"
                                                               : "")
                          << '\n';
}

void printToolchain(std::ostream &out) {
  out << "For compiling\n";
  printExecutable(out, "clang", "every program", "clang");
  printExecutable(out, "ld.lld", "code for AMD GPUs", "lld");
  printExecutable(out, "offload-arch", "the target 'native'", "clang-tools");
  for (const auto &[label, library] :
       {std::pair("AMD libm", getOcmlLibrary()), {"NVIDIA libm", getLibdeviceLibrary()}})
    printFile(out, label, library.paths,
              std::string("a nest that calls libm needs ") + library.advice);
}

} // namespace loopgrid
