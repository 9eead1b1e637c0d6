#include "host/resources/RemotePrint.h"

#include <bit>
#include <cerrno>
#include <cwchar>
#include <utility>

namespace loopgrid {
namespace {

using Action = abi::Reply::Action;

/// Argument 0 is the stream.
constexpr uint32_t firstValueIndex = 1;

abi::Reply makeReturn(int64_t result) {
  return {.action = Action::Return, .value = static_cast<uint64_t>(result)};
}

} // namespace

RemotePrint::RemotePrint(std::span<const uint64_t> message, int errorNumber)
    : header(std::bit_cast<abi::PrintHeader>(message.front())),
      arguments(std::from_range, message.subspan(1, header.argumentCount)),
      format(reinterpret_cast<const char *>(&message[1 + header.argumentCount])), parser(format),
      errorNumber(errorNumber) {}

abi::Reply RemotePrint::resumeCall(std::span<const uint64_t> message) {
  if (header.kind == abi::PrintKind::Fwrite)
    return resumeWrite(message);
  if (const auto conversion = std::exchange(pendingString, std::nullopt))
    if (!appendConversion(*conversion, message.data()))
      return makeReturn(-1);

  for (;;) {
    text += parser.parseLiteral();
    const std::optional<abi::Conversion> conversion = parser.parseConversion();
    if (!conversion)
      return makeReturn(std::ssize(text));
    const bool hasAddress = getValue(conversion->valueIndex) != 0;
    const uint32_t argumentIndex = firstValueIndex + conversion->valueIndex.value_or(0);
    if (hasAddress && conversion->isCount())
      return {Action::Store, argumentIndex, conversion->integerBytes, text.size()};
    if (hasAddress && conversion->isString()) {
      pendingString = conversion;
      const uint64_t elementBytes = conversion->isWide() ? sizeof(wchar_t) : 1;
      return {Action::Load, argumentIndex, elementBytes,
              getPrecision(*conversion).value_or(INT_MAX) * elementBytes};
    }
    if (!conversion->isCount() && !appendConversion(*conversion, nullptr))
      return makeReturn(-1);
  }
}

abi::Reply RemotePrint::resumeWrite(std::span<const uint64_t> message) {
  const uint64_t byteCount = getValue(1);
  if (!std::exchange(hasRequestedBytes, true))
    return {Action::Load, firstValueIndex, 0, byteCount};
  text.assign(reinterpret_cast<const char *>(message.data()), byteCount);
  return makeReturn(0);
}

KernelOutput RemotePrint::takeOutput() {
  return {header.kind,
          header.kind == abi::PrintKind::Printf ? stdout : std::bit_cast<FILE *>(arguments.front()),
          std::move(text)};
}

uint64_t RemotePrint::getValue(std::optional<uint32_t> valueIndex) const {
  return valueIndex && firstValueIndex + *valueIndex < arguments.size()
             ? arguments[firstValueIndex + *valueIndex]
             : 0;
}

std::optional<uint32_t> RemotePrint::getPrecision(const abi::Conversion &conversion) const {
  if (!conversion.precision)
    return std::nullopt;
  if (!conversion.precision->valueIndex)
    return abi::FormatParser::parseNumber(conversion.precision->digits);
  const auto precision = static_cast<int>(getValue(conversion.precision->valueIndex));
  return precision < 0 ? std::nullopt : std::optional<uint32_t>(precision);
}

template <class Value>
bool RemotePrint::appendFormatted(const std::string &specification, Value value) {
  const auto formatInto = [&](char *destination, size_t capacity) {
    errno = errorNumber;
    return std::snprintf(destination, capacity, specification.c_str(), value);
  };
  const int length = formatInto(nullptr, 0);
  if (length < 0)
    return false;
  const size_t offset = text.size();
  text.resize(offset + length);
  formatInto(text.data() + offset, length + size_t{1});
  return true;
}

bool RemotePrint::appendConversion(const abi::Conversion &conversion, const void *string) {
  std::string specification = "%";
  specification += conversion.flags;
  // A negative width becomes the `-` flag, and a zero would become the `0` flag.
  if (const auto width = static_cast<int>(getValue(conversion.width.valueIndex)); width != 0)
    specification += std::to_string(width);
  specification += conversion.width.digits;
  if (const std::optional<uint32_t> precision = getPrecision(conversion))
    specification += "." + std::to_string(*precision);

  const char specifier = conversion.specifier;
  const uint64_t value = getValue(conversion.valueIndex);
  if (conversion.isAnyOf("diouxXbB")) {
    if (conversion.integerBytes == sizeof(long))
      return appendFormatted(specification + 'l' + specifier, value);
    specification += conversion.integerBytes == sizeof(char)    ? "hh"
                     : conversion.integerBytes == sizeof(short) ? "h"
                                                                : "";
    return appendFormatted(specification + specifier, static_cast<int>(value));
  }
  if (conversion.isAnyOf("aAeEfFgG"))
    return appendFormatted(specification + specifier, std::bit_cast<double>(value));
  if (conversion.isAnyOf("cC"))
    return appendFormatted(specification + (conversion.isWide() ? "lc" : "c"),
                           static_cast<wint_t>(value));
  if (conversion.isString())
    return appendFormatted(specification + (conversion.isWide() ? "ls" : "s"), string);
  if (specifier == 'p')
    return appendFormatted(specification + specifier, std::bit_cast<void *>(value));
  // The rest take no value. One that continues the specification makes `snprintf` fail.
  return appendFormatted(specification + specifier, 0);
}

} // namespace loopgrid
