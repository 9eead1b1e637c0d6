// Expands data clauses into contiguous sections and pointers to attach.
#include "host/launch/DataClauses.h"

#include "host/diagnostics/profile/Profiler.h"

#include <cstring>

namespace loopgrid {
namespace {

using enum abi::DataAction;

bool isOneOf(abi::DataAction action, std::initializer_list<abi::DataAction> actions) {
  return std::ranges::find(actions, action) != actions.end();
}

Section createSection(abi::DataAction action) {
  Section section;
  if (action == NoCreate)
    section.ifAbsent = Section::IfAbsent::Skip;
  else if (isOneOf(action, {Present, UpdateHost, UpdateDevice}))
    section.ifAbsent = Section::IfAbsent::Fail;
  section.copiesIn = isOneOf(action, {Copy, CopyIn, UpdateDevice});
  section.copiesOut = isOneOf(action, {Copy, CopyOut, CopyOutZero, UpdateHost});
  section.zeroes = isOneOf(action, {CopyOutZero, CreateZero});
  return section;
}

std::vector<profile::MappingEvent> listNewMappings(const DataEnvironment &data,
                                                   std::span<const Section> sections) {
  std::vector<profile::MappingEvent> events;
  for (const Section &section : sections)
    if (section.ifAbsent == Section::IfAbsent::Create && !data.findMapping(section.range))
      events.push_back(
          {section.isIndirect && !events.empty() ? events.back().arrayId : toPointer(section.base),
           section.spelling, section.base, section.range, std::nullopt});
  return events;
}

} // namespace

void DataClauses::addClause(abi::DataAction action, const char *spelling, const void *base,
                            const void *pointerAddress, int64_t offset, int64_t bytes) {
  clauses.push_back(
      {action, spelling, toAddress(base), toAddress(pointerAddress), levels.size(), 0});
  addLevel(offset, bytes);
}

void DataClauses::addLevel(int64_t offset, int64_t bytes) {
  if (bytes < 0)
    throw Error("'" + std::string(clauses.back().spelling) + "' has a negative length");
  levels.push_back({offset, bytes});
  ++clauses.back().levelCount;
}

void DataClauses::clear() {
  clauses.clear();
  levels.clear();
  sections.clear();
  attachRequests.clear();
}

bool DataClauses::isDevicePointer(Address pointer) const {
  return std::ranges::any_of(clauses, [&](const Clause &clause) {
    return clause.action == DevicePointer && clause.base == pointer;
  });
}

Address DataClauses::getLowestDevicePointer() const {
  Address lowest = UINTPTR_MAX;
  for (const Clause &clause : clauses)
    if (clause.action == DevicePointer && clause.base != 0)
      lowest = std::min(lowest, clause.base);
  return lowest;
}

Range DataClauses::getBounds(Address pointer) const {
  Range bounds;
  for (const Clause &clause : clauses)
    if (clause.base == pointer &&
        isOneOf(clause.action, {Copy, CopyIn, CopyOut, CopyOutZero, Create, CreateZero}))
      bounds = bounds | levels[clause.firstLevel].getRange(pointer);
  return bounds;
}

void DataClauses::expandSections(const DataEnvironment &data) {
  sections.clear();
  attachRequests.clear();
  for (const Clause &clause : clauses) {
    if (clause.action == DevicePointer)
      continue;
    std::span<const Level> clauseLevels(&levels[clause.firstLevel], clause.levelCount);
    if (clause.pointerAddress != 0)
      attachRequests.push_back(
          {Range::fromSize(clause.pointerAddress, sizeof(Address)), clauseLevels.front().offset});
    if (isOneOf(clause.action, {Attach, Detach}))
      continue;
    // Indirect arrays are mapped with their pointer array; checking each would slow every launch.
    if (clause.action == Present)
      clauseLevels = clauseLevels.first(1);
    Section section = createSection(clause.action);
    section.spelling = clause.spelling;
    section.base = clause.base;
    // A bare `present(p)` denotes the byte at `p`, which a mapped section `p[1:n]` excludes.
    if (clauseLevels.front().bytes == 1 && clauseLevels.front().offset == 0 &&
        isOneOf(clause.action, {Present, NoCreate, Delete}))
      if (const std::optional<MappingInfo> mapping = data.findByPointer(clause.base))
        section.base = mapping->range.begin;
    expandSections(section, clauseLevels);
  }
}

void DataClauses::expandSections(Section section, std::span<const Level> remaining) {
  if (section.base == 0)
    return;
  section.range = remaining.front().getRange(section.base);
  sections.push_back(section);
  if (remaining.size() == 1)
    return;

  Section &table = sections.back();
  table.copiesIn = table.ifAbsent == Section::IfAbsent::Create;
  table.copiesOut = table.zeroes = false;
  const Range pointerArray = section.range;
  attachRequests.push_back({pointerArray, remaining[1].offset});
  section.isIndirect = true;
  for (Address pointerAddress = pointerArray.begin; pointerAddress < pointerArray.end;
       pointerAddress += sizeof(Address)) {
    std::memcpy(&section.base, toPointer(pointerAddress), sizeof(Address));
    expandSections(section, remaining.subspan(1));
  }
}

void DataClauses::mapSections(Accelerator &accelerator, Stream &stream, Lifetime lifetime,
                              bool copyAll) {
  expandSections(accelerator.data);
  if (copyAll)
    for (Section &section : sections)
      section.copiesIn = true;
  if (profiler != nullptr)
    profiler->recordMappings(listNewMappings(accelerator.data, sections), nullptr, false);
  accelerator.data.mapSections(stream, sections, lifetime);
  for (const AttachRequest &request : attachRequests)
    accelerator.data.attachPointers(stream, request.pointerArray, request.offset);
}

void DataClauses::unmapSections(Accelerator &accelerator, Stream &stream, bool waitsForQueues) {
  // Another thread may free the data as soon as these references are released.
  if (!stream.isAsync)
    stream.waitUntilIdle();
  for (const AttachRequest &request : attachRequests)
    accelerator.data.detachPointers(stream, request.pointerArray, false);
  if (accelerator.data.releaseStructured(sections))
    removeUnused(accelerator, stream, waitsForQueues);
}

void DataClauses::exitData(Accelerator &accelerator, Stream &stream, bool finalize) {
  expandSections(accelerator.data);
  for (const AttachRequest &request : attachRequests)
    accelerator.data.detachPointers(stream, request.pointerArray, finalize);
  if (accelerator.data.releaseDynamic(sections, finalize))
    removeUnused(accelerator, stream, true);
}

void DataClauses::removeUnused(Accelerator &accelerator, Stream &stream, bool waitsForQueues) {
  // Many programs end a data region without a `wait`.
  if (waitsForQueues && !stream.isAsync)
    accelerator.waitForAsyncStreams();
  accelerator.data.removeUnused(stream, sections);
}

void DataClauses::updateSections(Accelerator &accelerator, Stream &stream, bool ifPresent) {
  expandSections(accelerator.data);
  if (ifPresent)
    for (Section &section : sections)
      section.ifAbsent = Section::IfAbsent::Skip;
  accelerator.data.updateSections(stream, sections);
}

} // namespace loopgrid
