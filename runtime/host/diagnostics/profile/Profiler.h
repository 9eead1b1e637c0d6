// LOOPGRID_PROFILE: times every nest and copy, and reports at exit.
#pragma once

#include "host/diagnostics/profile/Events.h"
#include "host/diagnostics/profile/Record.h"

#include <mutex>

namespace loopgrid {

/// Thread-safe. Each event is attributed to the calling thread's `currentSite`.
class Profiler {
public:
  /// Sets `profiler` if `LOOPGRID_PROFILE` is set. Each thread calls this before it reads that.
  static void initializeOnce();
  static profile::Clock::time_point getTime() { return profile::Clock::now(); }

  void beginLaunch(profile::ConstructId construct);
  /// Records a launch that started at `begin` and has just finished.
  void recordLaunch(const profile::LaunchEvent &event, const std::string &device,
                    const Geometry &geometry, profile::Clock::time_point begin);
  /// The end of a serial loop is not observable, so it is timed until its construct's next call.
  void beginSerial(profile::ConstructId construct, const profile::LaunchEvent &event);
  void endSerial(profile::ConstructId construct);
  void closeConstruct(profile::ConstructId construct);
  void recordCopy(bool toDevice, Range host, Address device, profile::Clock::time_point begin);

  /// Associates ranges with array names, for the copies that follow. All calls for one non-null
  /// `construct` count as one mapping. `isImplicit` means that it has `abi::ImplicitMapping`.
  void recordMappings(std::span<const profile::MappingEvent> events, profile::ConstructId construct,
                      bool isImplicit);

  void printReport();

private:
  struct Call {
    std::pair<const profile::SourceLocation, profile::LineStats> *line;
    profile::LaunchShape shape;
    double bytes = 0;
    bool hasUnknownFootprint = false;
    profile::Clock::time_point begin;
    profile::Clock::duration setup;
  };
  struct NamedRange {
    Range range;
    profile::ArrayTransferStats *stats;
  };

  using NamedRanges = std::map<Address, NamedRange>;

  explicit Profiler(const std::string &path);

  std::pair<const profile::SourceLocation, profile::LineStats> &getCurrentLine();
  Call makeCall(const profile::LaunchEvent &event, const profile::LaunchShape &shape,
                profile::Clock::time_point begin);
  void addRecord(const Call &call, const std::string &device, profile::Clock::time_point end);
  void addRecord(const profile::Event &event);
  profile::ArrayTransferStats &recordMapping(Address pointer, const char *name, uint64_t mappingId,
                                             bool isImplicit);
  static void assignRange(NamedRanges &ranges, Range range, profile::ArrayTransferStats &stats);

  const std::string timelinePath;
  const profile::Clock::time_point origin = getTime();
  std::mutex mutex;
  profile::Record record;
  std::map<profile::ConstructId, Call> serialCalls;
  std::map<profile::ConstructId, uint64_t> mappingIds; ///< one per open construct
  uint64_t lastMappingId = 0;
  NamedRanges hostRanges, deviceRanges;
};

/// Null unless profiling is enabled, so the overhead is otherwise one null check.
inline constinit Profiler *profiler = nullptr;

} // namespace loopgrid
