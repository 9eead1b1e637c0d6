// The runtime's exception type and source locations.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace loopgrid {

/// A directive's source location.
struct Site {
  const char *file = nullptr;
  uint32_t line = 0;
};

inline std::string toString(Site site) {
  return std::string(site.file ? site.file : "?") + ":" + std::to_string(site.line);
}

/// The entry point that catches it prints it after the directive's location and ends the program.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace loopgrid
