// The plugin's settings for one source file.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace loopgrid {

struct Options {
  /// Validated names such as `gfx942`, `sm_80` and `sim32`, with `native` resolved. Never `cpu`.
  std::vector<std::string> gpuTargets;
  bool hasCpuTarget = true;
  /// No `targets` option was given, so the targets are the portable default set.
  bool usesDefaultTargets = false;
  /// The directory for each stage's output, or empty.
  std::string saveTempsDirectory;
  /// Line tables were enabled only so that the plugin's diagnostics have source locations.
  bool stripLineTables = false;
};

/// Parses the `NAME=VALUE` of each `-fplugin-arg-loopgrid-NAME=VALUE`. Later options override.
llvm::Expected<Options> parseOptions(llvm::ArrayRef<std::string> arguments);

} // namespace loopgrid
