// Parses the environment variables that the runtime reads.
#include "host/support/Settings.h"

#include "host/support/Error.h"

#include <charconv>
#include <cstdlib>
#include <format>
#include <span>
#include <string>
#include <strings.h>

namespace loopgrid {
namespace {

struct DeviceName {
  const char *name;
  DeviceKind type;
};

using enum DeviceKind;

constexpr DeviceName loopgridNames[] = {{"auto", Default}, {"amdgpu", Amd},  {"nvidia", Nvidia},
                                        {"cpu", Host},     {"sim32", Sim32}, {"sim64", Sim64}};
constexpr DeviceName openAccNames[] = {{"default", Default},  {"host", Host},  {"multicore", Host},
                                       {"not_host", NotHost}, {"radeon", Amd}, {"nvidia", Nvidia},
                                       {"sim32", Sim32},      {"sim64", Sim64}};

/// An environment variable, with a parser for each type of value.
class EnvironmentVariable {
public:
  EnvironmentVariable(const char *name, const char *value) : name(name), value(value ? value : "") {
    this->value.erase(0, this->value.find_first_not_of(" \t\r\n"));
    this->value.erase(this->value.find_last_not_of(" \t\r\n") + 1);
  }

  std::optional<uint32_t> parseInteger(uint32_t min, uint32_t max) const {
    if (value.empty())
      return std::nullopt;
    uint32_t result = 0;
    const char *end = value.data() + value.size();
    auto [stop, error] = std::from_chars(value.data(), end, result);
    if (error != std::errc() || stop != end || result < min || result > max)
      throwInvalidValue(std::format("an integer from {} to {}", min, max));
    return result;
  }

  DeviceKind parseDeviceType(std::span<const DeviceName> names) const {
    if (value.empty())
      return DeviceKind::Default;
    std::string expected;
    for (const DeviceName &entry : names) {
      if (strcasecmp(entry.name, value.c_str()) == 0)
        return entry.type;
      expected += (expected.empty() ? "one of " : ", ") + std::string(entry.name);
    }
    throwInvalidValue(expected);
  }

  /// Empty for `0` and `1`. Rejects other boolean words and numbers, which are unlikely file names.
  std::string parseFileName() const {
    if (value.empty() || value == "0" || value == "1")
      return "";
    for (const char *word : {"on", "off", "yes", "no", "true", "false"})
      if (strcasecmp(word, value.c_str()) == 0 ||
          value.find_first_not_of("0123456789") == std::string::npos)
        throwInvalidValue("0, 1 or the name of a file");
    return value;
  }

private:
  [[noreturn]] void throwInvalidValue(const std::string &expected) const {
    throw Error(std::string(name) + " is '" + value + "', but it must be " + expected);
  }

  const char *name;
  std::string value;
};

} // namespace

Settings parseSettings(const std::function<const char *(const char *)> &getVariable) {
  auto readVariable = [&](const char *name) {
    return EnvironmentVariable(name, getVariable(name));
  };
  auto readCount = [&](const char *name) {
    return readVariable(name).parseInteger(1, INT32_MAX).value_or(0);
  };

  Settings result;
  DeviceKind openAccType = readVariable("ACC_DEVICE_TYPE").parseDeviceType(openAccNames);
  DeviceKind loopgridType = readVariable("LOOPGRID_DEVICE").parseDeviceType(loopgridNames);
  result.deviceType = loopgridType == DeviceKind::Default ? openAccType : loopgridType;
  result.deviceNumber = readVariable("ACC_DEVICE_NUM").parseInteger(0, INT32_MAX);
  // A later variable takes precedence: `mpirun` inside a Slurm job assigns its own ranks.
  for (const char *name : {"SLURM_LOCALID", "PALS_LOCAL_RANKID", "MPI_LOCALRANKID",
                           "MV2_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK"})
    result.localRank = readVariable(name).parseInteger(0, INT32_MAX).value_or(result.localRank);
  result.trace = readVariable("LOOPGRID_TRACE").parseInteger(0, 1).value_or(0) != 0;
  result.timelinePath = readVariable("LOOPGRID_PROFILE").parseFileName();
  result.profile = !result.timelinePath.empty() ||
                   readVariable("LOOPGRID_PROFILE").parseInteger(0, 1).value_or(0) != 0;
  result.geometry = {.blockCount = readCount("LOOPGRID_BLOCKS"),
                     .blockSize = readCount("LOOPGRID_THREADS"),
                     .maxBlockCount = readCount("LOOPGRID_MAX_BLOCKS"),
                     .maxBlockSize = readCount("LOOPGRID_MAX_THREADS"),
                     .variant = readCount("LOOPGRID_VARIANT")};
  return result;
}

const Settings &getSettings() {
  // Never destroyed, because nests may run in static destructors.
  static const Settings &settings = *new Settings(parseSettings(std::getenv));
  return settings;
}

const char *getDeviceName(DeviceKind type) {
  for (const DeviceName &entry : loopgridNames)
    if (entry.type == type)
      return entry.name;
  return "GPU";
}

} // namespace loopgrid
