// Executes one stdio call of a kernel on the host.
#pragma once

#include "abi/FormatParser.h"
#include "abi/Report.h"

#include <cstdio>
#include <span>
#include <string>
#include <vector>

namespace loopgrid {

struct KernelOutput {
  abi::PrintKind kind;
  FILE *stream;
  std::string text;
};

/// A state machine that requests from the device the memory that each conversion accesses. The C
/// library only gets conversions that match their values, and never dereferences a device address.
class RemotePrint {
public:
  /// `message` is the call's first. `errorNumber` is the `errno` that `%m` prints.
  RemotePrint(std::span<const uint64_t> message, int errorNumber);
  RemotePrint(const RemotePrint &) = delete;
  RemotePrint &operator=(const RemotePrint &) = delete;

  /// Runs until it needs the device. `message` answers the previous reply, if there was one, and
  /// ends with a zero word.
  abi::Reply resumeCall(std::span<const uint64_t> message);
  /// Call it after a `Return` reply.
  KernelOutput takeOutput();

private:
  abi::Reply resumeWrite(std::span<const uint64_t> message);
  /// Zero if the call has too few values.
  uint64_t getValue(std::optional<uint32_t> valueIndex) const;
  std::optional<uint32_t> getPrecision(const abi::Conversion &conversion) const;
  /// `string` is the host's copy for `%s`. Returns false if the C library reports an error.
  bool appendConversion(const abi::Conversion &conversion, const void *string);
  template <class Value>
  bool appendFormatted(const std::string &specification, Value value);

  abi::PrintHeader header;
  std::vector<uint64_t> arguments;
  std::string format;
  abi::FormatParser parser;
  int errorNumber;
  std::optional<abi::Conversion> pendingString; ///< the conversion whose `Load` is outstanding
  bool hasRequestedBytes = false;
  std::string text;
};

} // namespace loopgrid
