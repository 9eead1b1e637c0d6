// Pointers stored in mapped memory whose device copies point to device memory.
#pragma once

#include "host/resources/Stream.h"

#include <map>

namespace loopgrid {

struct Attachment {
  Range range; ///< the pointer's own host address range
  Address hostValue = 0, deviceValue = 0;
  Address target = 0; ///< a host address in the mapping that it points to
  uint64_t referenceCount = 0;
};

/// Keyed by the pointer's host address.
using Attachments = std::map<Address, Attachment>;

/// Writes the member `value` of each attached pointer in `host` into `bytes`, a copy of that range.
void patchPointers(const Attachments &attachments, Range host, char *bytes,
                   Address Attachment::*value);

// Transfers between `host` and its copy at `deviceOffset`. Each side keeps its pointer values.
void copyToDevicePreservingPointers(const Attachments &attachments, Stream &stream, Range host,
                                    Address deviceOffset);
void copyToHostPreservingPointers(const Attachments &attachments, Stream &stream, Range host,
                                  Address deviceOffset);

} // namespace loopgrid
