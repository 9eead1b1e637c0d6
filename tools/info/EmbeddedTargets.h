// Reads the list of GPU targets that is embedded in an ELF file.
#pragma once

#include <map>
#include <string>

namespace loopgrid {

/// For each target, the number of translation units that have code for it in the executable,
/// library or object file `path`. Throws `Error` for any other file.
std::map<std::string, unsigned> readTargets(const std::string &path);

} // namespace loopgrid
