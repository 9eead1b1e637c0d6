// The profile as plain data, and its three output formats. It owns its strings, since a library may
// be unloaded before the program exits.
#pragma once

#include "host/support/GeometryTypes.h"
#include "host/support/Range.h"

#include <chrono>
#include <deque>
#include <map>
#include <ostream>

namespace loopgrid::profile {

using Clock = std::chrono::steady_clock;

inline double toSeconds(Clock::duration time) {
  return std::chrono::duration<double>(time).count();
}

struct SourceLocation {
  std::string file;  ///< the base name, since the directory's spelling varies
  uint32_t line = 0; ///< zero for a library routine, whose name is the `file`

  auto operator<=>(const SourceLocation &) const = default;
  std::string toString() const { return file + (line != 0 ? ":" + std::to_string(line) : ""); }
};

/// The launch geometry of one call of a nest.
struct LaunchShape {
  Dim3 grid{}, block{}; ///< zero for the serial loop
  bool isCpu = true;
  const char *reason = nullptr; ///< as in the trace

  std::string toString() const;
};

/// The statistics of one nest on one device.
struct NestStats {
  uint64_t calls = 0;
  Clock::duration time{}, longest{};
  Clock::duration setup{};          ///< runtime overhead before the calls, excluding copies
  LaunchShape shape;                ///< of the longest call
  double bytes = 0;                 ///< read and written, by the footprints
  bool hasUnknownFootprint = false; ///< some footprints are missing from `bytes`
};

struct TransferStats {
  uint64_t toDevice = 0, toHost = 0;
  Clock::duration time{};

  void operator+=(const TransferStats &other) {
    toDevice += other.toDevice;
    toHost += other.toHost;
    time += other.time;
  }
};

struct LineStats {
  std::map<std::string, NestStats> statsByDevice; ///< by device
  TransferStats transfers;
  const SourceLocation *onlyNest = nullptr; ///< of the directive on this line, if it has just one
};

/// The transfer statistics of an array that has been mapped to a device.
struct ArrayTransferStats {
  std::string name;
  const SourceLocation *location = nullptr; ///< of the directive that last mapped it
  uint32_t outerLine = 0;    ///< of the loop around that directive, or 0 if none is known
  bool isImplicit = false;   ///< that directive has `abi::ImplicitMapping`
  uint64_t mappingCount = 0; ///< how often it was mapped
  uint64_t mappingId = 0;    ///< identifies the latest mapping
  uint64_t bytes = 0;        ///< its size in the latest mapping
  double transferCount = 0;  ///< bytes copied, in units of its size
  TransferStats transfers;
  std::map<const SourceLocation *, uint64_t> bytesByLocation;
};

struct Event {
  const SourceLocation *location;
  const std::string *device; ///< null for a copy
  LaunchShape shape;
  bool toDevice;
  uint64_t bytes;
  int thread;
  Clock::duration start, time;
};

struct Record {
  Clock::duration elapsed{};
  std::map<SourceLocation, LineStats> lines;
  std::map<Address, ArrayTransferStats> arrays; ///< by the program's pointer
  std::deque<Event> events;
  uint64_t droppedEvents = 0;
};

void printTable(const Record &record, std::ostream &out);
void printAdvice(const Record &record, std::ostream &out);
/// In the Trace Event format, which Perfetto reads.
void printTimeline(const Record &record, std::ostream &out);

} // namespace loopgrid::profile
