// Mutations of the data environment: reference counts, allocation and attachment.
#include "host/data/DataEnvironment.h"

#include <cstring>
#include <format>
#include <mutex>

namespace loopgrid {

void DataEnvironment::mapSections(Stream &stream, std::span<Section> sections, Lifetime lifetime) {
  if (lifetime == Lifetime::Structured && retainIfPresent(sections))
    return;
  const std::lock_guard lock(mutex);
  std::vector<const Section *> absent;
  RangeSet created;
  for (const Section &section : sections)
    if (section.ifAbsent == Section::IfAbsent::Create && !section.range.empty() &&
        findOverlapping(mappings, section.range).empty())
      absent.push_back(&section);
  std::ranges::sort(absent, {}, [](const Section *section) { return section->range.begin; });
  for (const Section *section : absent)
    created.addRange(section->range);
  for (const Section &section : sections)
    if (section.ifAbsent != Section::IfAbsent::Skip && !created.contains(section.range) &&
        findContaining(section.range) == nullptr)
      throw Error(formatNotPresentLocked(section.spelling, section.range));

  createMappings(stream, absent);
  for (Section &section : sections) {
    Mapping *mapping = findContaining(section.range);
    section.isRetained = mapping != nullptr;
    if (section.isRetained && lifetime == Lifetime::Structured)
      ++mapping->structuredCount;
    else if (section.isRetained)
      ++mapping->dynamicCount;
  }
}

bool DataEnvironment::retainIfPresent(std::span<Section> sections) {
  const std::shared_lock lock(mutex);
  for (const Section &section : sections)
    if (!section.range.empty() && findContaining(section.range) == nullptr)
      return false;
  for (Section &section : sections) {
    section.isRetained = !section.range.empty();
    if (section.isRetained)
      ++findContaining(section.range)->structuredCount;
  }
  return true;
}

void DataEnvironment::createMappings(Stream &stream, std::vector<const Section *> &absent) {
  struct Group {
    Range range;
    Address base;
    DeviceBuffer buffer;
  };
  std::vector<Group> groups;
  for (const Section *section : absent) {
    const Address mergeLimit =
        groups.empty() ? 0 : groups.back().range.end + (section->isIndirect ? 1 : 0);
    if (section->range.begin < mergeLimit)
      groups.back().range = groups.back().range | section->range;
    else
      groups.push_back({section->range, section->base, {}});
  }
  try {
    for (Group &group : groups)
      group.buffer = allocateDeviceBuffer(allocator, group.range);
  } catch (const OutOfMemory &) {
    for (const Group &group : groups)
      if (group.buffer.block != 0)
        stream.releaseWhenIdle(group.buffer.block);
    throw;
  }
  for (const Group &group : groups)
    insertMapping(group.range, group.buffer, group.base);
  initializeSections(stream, absent);
}

void DataEnvironment::initializeSections(Stream &stream, std::span<const Section *const> sections) {
  RangeSet inputs;
  for (const Section *section : sections) {
    if (section->copiesIn)
      inputs.addRange(section->range);
    if (section->zeroes) {
      Mapping &mapping = *findContaining(section->range);
      stream.zeroMemory(mapping.buffer.toDevice(section->range));
      mapping.written = mapping.written | section->range;
    }
  }
  forEachPart(inputs, [&](Mapping &mapping, Range part) {
    stream.copyToDevice(part.begin + mapping.buffer.deviceOffset, part);
  });
  // Other threads use the data as soon as the lock is free.
  if (!stream.isAsync)
    stream.waitUntilIdle();
}

void DataEnvironment::insertMapping(Range range, DeviceBuffer buffer, Address base) {
  Mapping &mapping = mappings[range.begin];
  mapping.range = range;
  mapping.buffer = buffer;
  mapping.base = base;
  hostByDevice[range.begin + buffer.deviceOffset] = range.begin;
  if (!range.contains(Range::fromSize(base, 1)))
    outerBases.emplace(base, range.begin);
  ++mappingCount;
}

void DataEnvironment::eraseMapping(Stream *stream, Mapping &mapping) {
  const Range range = mapping.range;
  const auto pointers = findOverlapping(attachments, range);
  attachments.erase(pointers.first, pointers.last);
  hostByDevice.erase(range.begin + mapping.buffer.deviceOffset);
  outerBases.erase({mapping.base, range.begin});
  if (mapping.buffer.block != 0)
    stream->releaseWhenIdle(mapping.buffer.block);
  mappings.erase(range.begin);
  --mappingCount;
}

bool DataEnvironment::releaseStructured(std::span<const Section> sections) {
  const std::shared_lock lock(mutex);
  bool hasUnused = false;
  for (const Section &section : sections)
    if (Mapping *mapping = section.isRetained ? findContaining(section.range) : nullptr) {
      --mapping->structuredCount;
      hasUnused = hasUnused || mapping->isUnused();
    }
  return hasUnused;
}

bool DataEnvironment::releaseDynamic(std::span<const Section> sections, bool finalize) {
  const std::lock_guard lock(mutex);
  bool hasUnused = false;
  for (const Section &section : sections) {
    Mapping *mapping = findContaining(section.range);
    if (mapping == nullptr) {
      if (!findOverlapping(mappings, section.range).empty())
        throw Error(formatNotPresentLocked(section.spelling, section.range));
      continue;
    }
    mapping->dynamicCount = finalize || mapping->dynamicCount == 0 ? 0 : mapping->dynamicCount - 1;
    hasUnused = hasUnused || mapping->isUnused();
  }
  return hasUnused;
}

void DataEnvironment::removeUnused(Stream &stream, std::span<const Section> sections) {
  const std::lock_guard lock(mutex);
  const auto findUnusedMapping = [&](const Section &section) {
    Mapping *mapping = findContaining(section.range);
    return mapping != nullptr && mapping->isUnused() ? mapping : nullptr;
  };
  RangeSet outputs;
  for (const Section &section : sections)
    if (section.copiesOut && findUnusedMapping(section) != nullptr)
      outputs.addRange(section.range);
  forEachPart(outputs, [&](Mapping &mapping, Range part) {
    copyToHostPreservingPointers(attachments, stream, part, mapping.buffer.deviceOffset);
  });
  if (!stream.isAsync)
    stream.waitUntilIdle();
  for (const Section &section : sections)
    if (Mapping *mapping = findUnusedMapping(section))
      eraseMapping(&stream, *mapping);
}

void DataEnvironment::attachPointers(Stream &stream, Range pointerArray, int64_t offset) {
  const std::lock_guard lock(mutex);
  const Mapping *parent = findContaining(pointerArray);
  if (parent == nullptr)
    return;
  Range changed;
  for (Address pointerAddress = pointerArray.begin; pointerAddress < pointerArray.end;
       pointerAddress += sizeof(Address)) {
    Address value = 0;
    std::memcpy(&value, toPointer(pointerAddress), sizeof value);
    const Mapping *found = offset != 0 ? findContaining(Range::fromSize(value + offset, 1))
                                       : findByPointerLocked(value);
    if (found == nullptr)
      continue;
    Mapping &target = mappings.at(found->range.begin);
    target.isAttachTarget = true;
    const Address deviceValue = value + target.buffer.deviceOffset;
    Attachment &attachment = attachments[pointerAddress];
    if (attachment.referenceCount == 0 || attachment.deviceValue != deviceValue) {
      attachment = {Range::fromSize(pointerAddress, sizeof value), value, deviceValue,
                    target.range.begin, 0};
      changed = changed | attachment.range;
    }
    ++attachment.referenceCount;
  }
  copyToDevicePreservingPointers(attachments, stream, changed, parent->buffer.deviceOffset);
}

void DataEnvironment::detachPointers(Stream &stream, Range pointerArray, bool finalize) {
  const std::lock_guard lock(mutex);
  Range changed;
  for (auto [next, last] = findOverlapping(attachments, pointerArray); next != last;) {
    Attachment &attachment = next->second;
    if (!finalize && --attachment.referenceCount != 0) {
      ++next;
      continue;
    }
    changed = changed | attachment.range;
    next = attachments.erase(next);
  }
  if (const Mapping *parent = findContaining(changed))
    copyToDevicePreservingPointers(attachments, stream, changed, parent->buffer.deviceOffset);
}

void DataEnvironment::mapUserMemory(Range host, Address device) {
  const std::lock_guard lock(mutex);
  if (const auto found = findOverlapping(mappings, host); !found.empty())
    throw Error(formatRange(host) + " overlaps " + formatRange(found.first->second.range) +
                ", which is already present");
  insertMapping(host, {0, device - host.begin}, host.begin);
  mappings.at(host.begin).isExposed = true;
}

void DataEnvironment::unmapUserMemory(Address host) {
  const std::lock_guard lock(mutex);
  const auto found = mappings.find(host);
  if (found == mappings.end() || found->second.buffer.block != 0)
    throw Error(std::format("address {:#x} was not mapped by acc_map_data", host));
  if (found->second.structuredCount != 0)
    throw Error(formatRange(found->second.range) + " is still in use by a data region");
  eraseMapping(nullptr, found->second);
}

void DataEnvironment::clear(Stream &stream) {
  const std::lock_guard lock(mutex);
  while (!mappings.empty())
    eraseMapping(&stream, mappings.begin()->second);
}

} // namespace loopgrid
