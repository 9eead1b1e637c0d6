// The data environment's lookups, and the transfers that do not change its mappings.
#include "host/data/DataEnvironment.h"

#include "host/data/WriteBack.h"

#include <cstring>
#include <mutex>

namespace loopgrid {

void DataEnvironment::Mapping::markClean(Range part) {
  if (part.begin <= written.begin)
    written.begin = std::max(written.begin, part.end);
  else if (part.end >= written.end)
    written.end = std::min(written.end, part.begin);
}

DataEnvironment::Mapping *DataEnvironment::findContaining(Range range) {
  const auto above = mappings.upper_bound(range.begin);
  if (range.empty() || above == mappings.begin())
    return nullptr;
  Mapping &mapping = std::prev(above)->second;
  return mapping.range.contains(range) ? &mapping : nullptr;
}

const DataEnvironment::Mapping *DataEnvironment::findByPointerLocked(Address pointer) const {
  const auto containing = findOverlapping(mappings, Range::fromSize(pointer, 1));
  const Mapping *inside = containing.empty() ? nullptr : &containing.first->second;
  if (inside != nullptr && inside->base == pointer)
    return inside;
  const auto outer = outerBases.lower_bound({pointer, 0});
  return outer != outerBases.end() && outer->first == pointer ? &mappings.at(outer->second)
                                                              : inside;
}

MappingInfo DataEnvironment::getMappingInfo(const Mapping &mapping) const {
  const bool hasUntrackedWrites =
      mapping.isExposed || ((mapping.isAttachTarget || hasPointerStores) && hasIndirectAccess);
  return {mapping.range, mapping.buffer.deviceOffset,
          hasUntrackedWrites ? mapping.range : mapping.written};
}

std::optional<MappingInfo> DataEnvironment::findMapping(Range range) const {
  if (empty())
    return std::nullopt;
  const std::shared_lock lock(mutex);
  const auto found = findOverlapping(mappings, range);
  return found.empty() ? std::nullopt : std::optional(getMappingInfo(found.first->second));
}

std::optional<MappingInfo> DataEnvironment::findByPointer(Address pointer) const {
  if (empty())
    return std::nullopt;
  const std::shared_lock lock(mutex);
  const Mapping *mapping = findByPointerLocked(pointer);
  return mapping == nullptr ? std::nullopt : std::optional(getMappingInfo(*mapping));
}

std::optional<Address> DataEnvironment::exposeDeviceAddress(Address pointer) {
  const std::lock_guard lock(mutex);
  const Mapping *mapping = findContaining(Range::fromSize(pointer, 1));
  if (mapping == nullptr)
    mapping = findByPointerLocked(pointer);
  if (mapping == nullptr)
    return std::nullopt;
  mappings.at(mapping->range.begin).isExposed = true;
  return pointer + mapping->buffer.deviceOffset;
}

Address DataEnvironment::getHostAddress(Address device) const {
  const std::shared_lock lock(mutex);
  const auto above = hostByDevice.upper_bound(device);
  if (above == hostByDevice.begin())
    return 0;
  const Mapping &mapping = mappings.at(std::prev(above)->second);
  const Address host = device - mapping.buffer.deviceOffset;
  // The subtraction wraps for a `device` far above the mapping.
  return host >= mapping.range.begin && host < mapping.range.end ? host : 0;
}

void DataEnvironment::findReachable(Range range, RangeSet &found) const {
  const std::shared_lock lock(mutex);
  std::set<Address> visited;
  for (std::vector<Range> worklist{range}; !worklist.empty();) {
    const Range next = worklist.back();
    worklist.pop_back();
    for (const auto &[start, mapping] : findOverlapping(mappings, next))
      if (visited.insert(start).second)
        for (const auto &[pointerAddress, attachment] : findOverlapping(attachments, mapping.range))
          worklist.push_back(Range::fromSize(attachment.target, 1));
  }
  for (const Address start : visited)
    found.addRange(mappings.at(start).range);
}

std::vector<Allocation> DataEnvironment::listAllocations() const {
  const std::shared_lock lock(mutex);
  std::vector<Allocation> allocations;
  allocations.reserve(mappings.size());
  for (const auto &[start, mapping] : mappings)
    allocations.push_back({mapping.range, mapping.base, mapping.buffer.deviceOffset});
  return allocations;
}

std::vector<abi::AddressRange> DataEnvironment::listAttachedAddresses() const {
  const std::shared_lock lock(mutex);
  std::vector<abi::AddressRange> table;
  table.reserve(attachments.size());
  for (const auto &[pointerAddress, attachment] : attachments)
    table.push_back({attachment.deviceValue, 1, attachment.hostValue - attachment.deviceValue});
  std::ranges::sort(table, {}, &abi::AddressRange::begin);
  table.erase(std::ranges::unique(table, {}, &abi::AddressRange::begin).begin(), table.end());
  return table;
}

std::string DataEnvironment::formatNotPresentError(const char *spelling, Range range) const {
  const std::shared_lock lock(mutex);
  return formatNotPresentLocked(spelling, range);
}

std::string DataEnvironment::formatNotPresentLocked(const char *spelling, Range range) const {
  constexpr size_t maxListedCount = 8;
  const auto found = findOverlapping(mappings, range);
  std::string message = "'" + std::string(spelling) + "' at " + formatRange(range) + " is " +
                        (found.empty() ? "not" : "only partly") + " present on the device";
  if (mappings.empty())
    return message + "; no data is present";
  message += found.empty() ? "; the present ranges are:" : "; it overlaps:";
  size_t listedCount = 0;
  for (const auto &[start, mapping] :
       found.empty() ? findOverlapping(mappings, allMemory) : found) {
    if (listedCount++ == maxListedCount)
      return message + "\n  and more";
    message += "\n  " + formatRange(mapping.range);
  }
  return message;
}

void DataEnvironment::updateSections(Stream &stream, std::span<const Section> sections) {
  const std::lock_guard lock(mutex);
  RangeSet inputs, outputs;
  for (const Section &section : sections) {
    if (findContaining(section.range) == nullptr) {
      if (section.ifAbsent == Section::IfAbsent::Skip || section.range.empty())
        continue;
      throw Error(formatNotPresentLocked(section.spelling, section.range));
    }
    if (section.copiesIn)
      inputs.addRange(section.range);
    if (section.copiesOut)
      outputs.addRange(section.range);
  }
  forEachPart(outputs, [&](Mapping &mapping, Range part) {
    copyToHostPreservingPointers(attachments, stream, part, mapping.buffer.deviceOffset);
    // Other queues may read the host's bytes before an asynchronous copy has delivered them.
    if (!stream.isAsync)
      mapping.markClean(part);
  });
  forEachPart(inputs, [&](Mapping &mapping, Range part) {
    copyToDevicePreservingPointers(attachments, stream, part, mapping.buffer.deviceOffset);
    mapping.markClean(part);
  });
}

void DataEnvironment::recordDeviceWrite(Range range) {
  const std::lock_guard lock(mutex);
  for (auto &[start, mapping] : findOverlapping(mappings, range))
    mapping.written = mapping.written | (range & mapping.range);
}

void DataEnvironment::syncToHost(Stream &stream, Range range) {
  if (!findMapping(range))
    return;
  const std::lock_guard lock(mutex);
  for (auto &[start, mapping] : findOverlapping(mappings, range)) {
    const Range part = range & getMappingInfo(mapping).deviceWritten;
    if (part.empty())
      continue;
    if (mapping.isExposed || mapping.written.contains(part)) {
      copyToHostPreservingPointers(attachments, stream, part, mapping.buffer.deviceOffset);
    } else {
      // A kernel may only have read it, and the host's copy may be in read-only memory.
      std::vector<char> bytes(part.size());
      stream.copyToHost(bytes.data(), mapping.buffer.toDevice(part));
      stream.waitUntilIdle();
      patchPointers(attachments, part, bytes.data(), &Attachment::hostValue);
      storeChanges(part, bytes.data(), part.data());
    }
    mapping.markClean(part);
  }
}

void DataEnvironment::syncToDevice(Stream &stream, Range range) {
  if (!findMapping(range))
    return;
  const std::lock_guard lock(mutex);
  for (auto &[start, mapping] : findOverlapping(mappings, range)) {
    copyToDevicePreservingPointers(attachments, stream, range & mapping.range,
                                   mapping.buffer.deviceOffset);
    mapping.markClean(range & mapping.range);
  }
}

void DataEnvironment::readFromDevice(Stream &stream, char *destination, Range range,
                                     bool includeUnwritten) {
  const std::shared_lock lock(mutex);
  for (const auto &[start, mapping] : findOverlapping(mappings, range)) {
    const Range part =
        range & (includeUnwritten ? mapping.range : getMappingInfo(mapping).deviceWritten);
    if (part.empty())
      continue;
    char *bytes = destination + (part.begin - range.begin);
    stream.copyToHost(bytes, mapping.buffer.toDevice(part));
    stream.waitUntilIdle();
    patchPointers(attachments, part, bytes, &Attachment::hostValue);
  }
}

bool DataEnvironment::writeOnDevice(Stream &stream, Range range, const char *source) {
  const std::lock_guard lock(mutex);
  Mapping *mapping = findContaining(range);
  if (mapping == nullptr || !findOverlapping(attachments, range).empty())
    return false;
  stream.copyToDevice(mapping->buffer.toDevice(range), source);
  mapping->written = mapping->written | range;
  return true;
}

} // namespace loopgrid
