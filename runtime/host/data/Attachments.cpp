// Transfers that preserve attached pointers.
#include "host/data/Attachments.h"

#include <cstring>

namespace loopgrid {

void patchPointers(const Attachments &attachments, Range host, char *bytes,
                   Address Attachment::*value) {
  for (const auto &[pointerAddress, attachment] : findOverlapping(attachments, host)) {
    const Range part = attachment.range & host;
    const auto *pointer = reinterpret_cast<const char *>(&(attachment.*value));
    std::memcpy(bytes + (part.begin - host.begin), pointer + (part.begin - pointerAddress),
                part.size());
  }
}

void copyToDevicePreservingPointers(const Attachments &attachments, Stream &stream, Range host,
                                    Address deviceOffset) {
  if (findOverlapping(attachments, host).empty()) {
    stream.copyToDevice(host.begin + deviceOffset, host);
    return;
  }
  stream.waitForHostRange(host);
  std::vector<char> bytes(host.data(), host.data() + host.size());
  patchPointers(attachments, host, bytes.data(), &Attachment::deviceValue);
  stream.copyToDevice(host.begin + deviceOffset, Range::fromSize(bytes.data(), bytes.size()));
}

void copyToHostPreservingPointers(const Attachments &attachments, Stream &stream, Range host,
                                  Address deviceOffset) {
  const auto pointers = findOverlapping(attachments, host);
  if (pointers.empty()) {
    stream.copyToHost(host, host.begin + deviceOffset);
    return;
  }
  RangeSet remaining;
  remaining.addRange(host);
  for (const auto &[pointerAddress, attachment] : pointers)
    remaining.removeRange(attachment.range);
  if (remaining.empty())
    return;
  std::vector<char> bytes(host.size());
  stream.copyToHost(Range::fromSize(bytes.data(), bytes.size()), host.begin + deviceOffset);
  stream.waitUntilIdle();
  for (const Range part : remaining)
    std::memcpy(part.data(), &bytes[part.begin - host.begin], part.size());
}

} // namespace loopgrid
