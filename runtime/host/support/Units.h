// Human-readable formatting of quantities.
#pragma once

#include <string>

namespace loopgrid {

/// `512 B`, `1.5 MiB`.
std::string formatBytes(double bytes);
/// `80 ns`, `12.5 ms`.
std::string formatSeconds(double seconds);
/// Formats `number` with one fractional digit.
std::string formatNumber(double number);

} // namespace loopgrid
