#include "targets/MathLibraries.h"

#include <cstdlib>

namespace loopgrid {
namespace {

/// Returns the values of the environment `variables` that are set, followed by `defaultRoots`.
std::vector<std::string> getToolkitRoots(std::initializer_list<const char *> variables,
                                         std::initializer_list<const char *> defaultRoots) {
  std::vector<std::string> roots;
  for (const char *variable : variables)
    if (const char *root = std::getenv(variable))
      roots.emplace_back(root);
  roots.insert(roots.end(), defaultRoots.begin(), defaultRoots.end());
  return roots;
}

std::vector<std::string> getLibdevicePaths() {
  const std::string relativePath = "/nvvm/libdevice/libdevice.10.bc";
  if (const char *cudaHome = std::getenv("CUDA_HOME"))
    return {cudaHome + relativePath};
  std::vector<std::string> paths;
  for (const std::string &root :
       getToolkitRoots({"CUDA_PATH", "CONDA_PREFIX"}, {"/usr/local/cuda", "/opt/cuda"}))
    paths.push_back(root + relativePath);
  paths.emplace_back("/usr/lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc");
  return paths;
}

} // namespace

MathLibrary getOcmlLibrary() {
  std::vector<std::string> paths;
  for (const std::string &root :
       getToolkitRoots({"ROCM_PATH", "CONDA_PREFIX"}, {"/opt/rocm", "/usr"}))
    for (const char *libraryDirectory : {"", "/lib", "/lib64", "/lib/x86_64-linux-gnu"})
      paths.push_back(root + libraryDirectory + "/amdgcn/bitcode/ocml.bc");
  return {paths,
          "the ROCm device libraries; install rocm-device-libs, or set ROCM_PATH to where ROCm is"};
}

MathLibrary getLibdeviceLibrary() {
  return {getLibdevicePaths(),
          "CUDA's libdevice; install the CUDA toolkit, or set CUDA_HOME to where it is"};
}

} // namespace loopgrid
