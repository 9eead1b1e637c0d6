#include "host/support/Units.h"

#include <format>
#include <initializer_list>

namespace loopgrid {
namespace {

std::string formatScaled(double amount, double step, std::initializer_list<const char *> units) {
  const auto *unit = units.begin();
  for (; amount >= step && unit + 1 != units.end(); ++unit)
    amount /= step;
  return std::format("{:.{}f} {}", amount, unit == units.begin() ? 0 : 1, *unit);
}

} // namespace

std::string formatBytes(double bytes) {
  return formatScaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
}

std::string formatSeconds(double seconds) {
  return formatScaled(seconds * 1e9, 1000, {"ns", "us", "ms", "s"});
}

std::string formatNumber(double number) { return std::format("{:.1f}", number); }

} // namespace loopgrid
