#include "host/diagnostics/profile/Profiler.h"

#include "host/diagnostics/Messages.h"
#include "host/support/Settings.h"

#include <cstring>
#include <filesystem>
#include <fstream>
#include <pthread.h>
#include <sstream>
#include <unistd.h>
#include <utility>

namespace loopgrid {

using namespace profile;

namespace {

/// About 70 MB of JSON.
constexpr size_t maxEventCount = 500'000;

std::string expandProcessId(std::string path) {
  for (size_t index = 0; (index = path.find("%p", index)) != std::string::npos;)
    path.replace(index, 2, std::to_string(getpid()));
  return path;
}

std::string formatWriteError(const std::string &path) {
  return "cannot write the timeline '" + path + "' for LOOPGRID_PROFILE: " + std::strerror(errno);
}

SourceLocation getLocation(Site site) { return {getFileName(site), site.line}; }

/// The start time of this thread's launch call, plus the duration of its copies.
constinit thread_local Clock::time_point setupBegin;

TransferStats makeTransferStats(bool toDevice, uint64_t bytes, Clock::duration time) {
  return {toDevice ? bytes : 0, toDevice ? 0 : bytes, time};
}

/// Runs after the program's own destructors, which may contain nests.
[[gnu::destructor(101)]] void reportAtExit() {
  if (profiler != nullptr)
    profiler->printReport();
}

} // namespace

void Profiler::initializeOnce() {
  [[maybe_unused]] static const bool once = [] {
    if (getSettings().profile)
      profiler = new Profiler(expandProcessId(getSettings().timelinePath));
    return true;
  }();
}

Profiler::Profiler(const std::string &path)
    : timelinePath(path.empty() ? path : std::filesystem::absolute(path).string()) {
  // Reports a missing output directory now rather than at exit.
  if (!timelinePath.empty() && !std::ofstream(timelinePath))
    throw Error(formatWriteError(timelinePath));
  pthread_atfork(nullptr, nullptr, [] { profiler = nullptr; });
}

std::pair<const SourceLocation, LineStats> &Profiler::getCurrentLine() {
  return *record.lines.try_emplace(getLocation(currentSite)).first;
}

Profiler::Call Profiler::makeCall(const LaunchEvent &event, const LaunchShape &shape,
                                  Clock::time_point begin) {
  const abi::Nest &nest = *event.nest;
  Call call{&getCurrentLine(),         shape, event.accessedBytes,
            event.hasUnknownFootprint, begin, begin - setupBegin};
  if ((nest.flags & abi::MayLaunchRepeatedly) == 0)
    record.lines[getLocation(event.constructSite)].onlyNest = &call.line->first;
  for (const Address pointer : event.pointers) {
    // A loop that encloses this nest and starts before the directive that mapped the array also
    // encloses that directive.
    const auto found = record.arrays.find(pointer);
    if (found != record.arrays.end() && found->second.location->file == call.line->first.file &&
        nest.outerLine <= found->second.location->line && found->second.location->line <= nest.line)
      found->second.outerLine = nest.outerLine;
  }
  return call;
}

void Profiler::addRecord(const Call &call, const std::string &device, Clock::time_point end) {
  auto &[name, stats] = *call.line->second.statsByDevice.try_emplace(device).first;
  const Clock::duration time = end - call.begin;
  ++stats.calls;
  stats.time += time;
  stats.setup += call.setup;
  stats.bytes += call.bytes;
  stats.hasUnknownFootprint |= call.hasUnknownFootprint;
  if (time >= stats.longest) {
    stats.longest = time;
    stats.shape = call.shape;
  }
  addRecord({&call.line->first, &name, call.shape, false, static_cast<uint64_t>(call.bytes), 0,
             call.begin - origin, time});
}

void Profiler::addRecord(const Event &event) {
  if (timelinePath.empty())
    return;
  if (record.events.size() < maxEventCount)
    record.events.emplace_back(event).thread = gettid();
  else
    ++record.droppedEvents;
}

void Profiler::recordLaunch(const LaunchEvent &event, const std::string &device,
                            const Geometry &geometry, Clock::time_point begin) {
  const Clock::time_point end = getTime();
  const std::lock_guard lock(mutex);
  const bool isCpu = geometry.variant->info.kind == abi::ScheduleKind::Cpu;
  addRecord(makeCall(event, {geometry.grid, geometry.block, isCpu, event.reason}, begin), device,
            end);
  setupBegin = getTime();
}

void Profiler::beginSerial(ConstructId construct, const LaunchEvent &event) {
  const Clock::time_point begin = getTime();
  const std::lock_guard lock(mutex);
  Call &call = serialCalls[construct] = makeCall(event, {.reason = event.reason}, begin);
  call.begin = getTime();
}

void Profiler::beginLaunch(ConstructId construct) {
  endSerial(construct);
  setupBegin = getTime();
}

void Profiler::endSerial(ConstructId construct) {
  const Clock::time_point end = getTime();
  const std::lock_guard lock(mutex);
  if (const auto call = serialCalls.extract(construct))
    addRecord(call.mapped(), "serial", end);
}

void Profiler::closeConstruct(ConstructId construct) {
  endSerial(construct);
  const std::lock_guard lock(mutex);
  mappingIds.erase(construct);
}

void Profiler::recordCopy(bool toDevice, Range host, Address device, Clock::time_point begin) {
  const Clock::duration time = getTime() - begin;
  setupBegin += time;
  const std::lock_guard lock(mutex);
  auto &[location, line] = getCurrentLine();
  line.transfers += makeTransferStats(toDevice, host.size(), time);
  addRecord({&location, nullptr, {}, toDevice, host.size(), 0, begin - origin, time});

  // A copy through a runtime staging buffer is attributed by its device address.
  const bool isStaged = findOverlapping(hostRanges, host).empty();
  const Range range = isStaged ? Range::fromSize(device, host.size()) : host;
  for (const auto &[first, named] : findOverlapping(isStaged ? deviceRanges : hostRanges, range)) {
    ArrayTransferStats &stats = *named.stats;
    const uint64_t bytes = (named.range & range).size();
    const double fraction = static_cast<double>(bytes) / host.size();
    stats.transfers +=
        makeTransferStats(toDevice, bytes, std::chrono::round<Clock::duration>(time * fraction));
    stats.transferCount += static_cast<double>(bytes) / stats.bytes;
    stats.bytesByLocation[&location] += bytes;
  }
}

ArrayTransferStats &Profiler::recordMapping(Address pointer, const char *name, uint64_t mappingId,
                                            bool isImplicit) {
  ArrayTransferStats &stats = record.arrays[pointer];
  if (std::exchange(stats.mappingId, mappingId) == mappingId)
    return stats;
  if (stats.mappingCount++ == 0 || stats.location != &getCurrentLine().first) {
    stats.name = name;
    stats.location = &getCurrentLine().first;
    stats.outerLine = 0;
  }
  stats.isImplicit = isImplicit;
  stats.bytes = 0;
  return stats;
}

void Profiler::assignRange(NamedRanges &ranges, Range range, ArrayTransferStats &stats) {
  const auto old = findOverlapping(ranges, range);
  ranges.erase(old.begin(), old.end());
  if (!range.empty())
    ranges[range.begin] = {range, &stats};
}

void Profiler::recordMappings(std::span<const MappingEvent> events, ConstructId construct,
                              bool isImplicit) {
  const std::lock_guard lock(mutex);
  uint64_t mappingId = ++lastMappingId;
  if (construct != nullptr)
    mappingId = mappingIds.try_emplace(construct, mappingId).first->second;
  std::map<const void *, std::pair<ArrayTransferStats *, uint64_t>> arrays; // with total bytes
  for (const MappingEvent &event : events) {
    auto &[stats, bytes] = arrays[event.arrayId];
    if (stats == nullptr)
      stats = &recordMapping(event.pointer, event.name, mappingId, isImplicit);
    bytes += event.range.size();
    stats->bytes = std::max(stats->bytes, bytes);
    assignRange(hostRanges, event.range, *stats);
    if (event.deviceOffset)
      assignRange(deviceRanges, event.range.applyOffset(*event.deviceOffset), *stats);
  }
}

void Profiler::printReport() {
  const std::lock_guard lock(mutex);
  record.elapsed = getTime() - origin;
  std::ostringstream text;
  printTable(record, text);
  printAdvice(record, text);
  if (!timelinePath.empty()) {
    std::ofstream file(timelinePath);
    printTimeline(record, file);
    file.close();
    text << "loopgrid: "
         << (file ? "the timeline is in " + timelinePath : formatWriteError(timelinePath))
         << (record.droppedEvents != 0
                 ? "; it lacks the last " + std::to_string(record.droppedEvents) + " events\n"
                 : "\n");
  }
  std::fflush(stdout);
  std::fputs(text.str().c_str(), stderr);
}

} // namespace loopgrid
