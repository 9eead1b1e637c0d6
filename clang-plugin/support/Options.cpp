// Parses and validates the plugin's arguments.
#include "support/Options.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/TargetParser/TargetParser.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// AMD code objects run on one architecture. PTX runs on its architecture and all later ones.
constexpr StringLiteral portableTargets = "gfx90a,gfx942,gfx950,gfx1030,gfx1100,gfx1201,sm_70,cpu";

bool isAmdTarget(StringRef name) {
  return name.starts_with("gfx") && !name.ends_with("generic") &&
         AMDGPU::getIsaVersion(name).Major >= 9;
}

bool isNvidiaTarget(StringRef name) {
  const Triple triple("nvptx64-nvidia-cuda");
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  return target && std::unique_ptr<MCSubtargetInfo>(target->createMCSubtargetInfo(triple, "", ""))
                       ->isCPUStringValid(name);
}

/// Returns the installed GPUs as a target list, from `offload-arch`, as Clang does for `native`.
Expected<std::string> detectNativeTargets() {
  SmallString<128> tool(sys::path::parent_path(sys::fs::getMainExecutable(nullptr, nullptr)));
  sys::path::append(tool, "offload-arch");
  SmallString<128> output;
  if (const std::error_code error = sys::fs::createTemporaryFile("loopgrid", "txt", output))
    return errorCodeToError(error);
  const FileRemover remover(output);
  // The tool exits with a positive status and an empty list when there is no GPU.
  if (sys::ExecuteAndWait(tool, {tool}, std::nullopt, {"", output.str(), ""}) < 0)
    return createStringError("the target 'native' needs " + tool + ", from Clang's tools");
  const auto listing = MemoryBuffer::getFile(output);
  if (!listing)
    return errorCodeToError(listing.getError());
  SmallVector<StringRef> names{"cpu"};
  SplitString((*listing)->getBuffer(), names);
  return join(names, ",");
}

Error addTargets(StringRef list, Options &options) {
  for (const StringRef name : split(list, ',')) {
    if (name == "cpu") {
      options.hasCpuTarget = true;
    } else if (name == "native") {
      Expected<std::string> found = detectNativeTargets();
      if (Error error = found ? addTargets(*found, options) : found.takeError())
        return error;
    } else if (name != "sim32" && name != "sim64" && !isAmdTarget(name) && !isNvidiaTarget(name)) {
      return createStringError("unknown target '" + name +
                               "'; expected a list of AMD GPUs (such as gfx942), NVIDIA GPUs (such "
                               "as sm_80), cpu, sim32, sim64 or native");
    } else if (!is_contained(options.gpuTargets, name)) {
      options.gpuTargets.emplace_back(name);
    }
  }
  return Error::success();
}

} // namespace

Expected<Options> parseOptions(ArrayRef<std::string> arguments) {
  Options options;
  std::optional<StringRef> targets;
  for (const StringRef argument : arguments) {
    const auto [name, value] = argument.split('=');
    if (name != "targets" && name != "save-temps")
      return createStringError("unknown option '" + name +
                               "'; expected targets=LIST or save-temps=DIR");
    if (value.empty())
      return createStringError("the option '" + name + "' needs a value after '='");
    if (name == "targets")
      targets = value;
    else
      options.saveTempsDirectory = value;
  }
  options.usesDefaultTargets = !targets;
  options.hasCpuTarget = false;
  if (Error error = addTargets(targets.value_or(portableTargets), options))
    return error;
  if (!options.saveTempsDirectory.empty())
    if (const std::error_code error = sys::fs::create_directories(options.saveTempsDirectory))
      return createStringError("cannot create '" + options.saveTempsDirectory +
                               "': " + error.message());
  return options;
}

} // namespace loopgrid
