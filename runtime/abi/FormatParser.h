// Parses `printf` formats with glibc's grammar. The compiler and the runtime must agree on which
// arguments a kernel dereferences.
#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>
#include <optional>
#include <string_view>

namespace loopgrid::abi {

/// A width or a precision.
struct FormatField {
  std::optional<uint32_t> valueIndex; ///< for `*`, the index among the values after the format
  std::string_view digits;
};

struct Conversion {
  std::string_view flags;
  FormatField width;
  std::optional<FormatField> precision;
  uint32_t integerBytes = sizeof(int); ///< from the length modifier
  char specifier = '\0';               ///< NUL if the format ends inside the conversion
  std::optional<uint32_t> valueIndex;  ///< empty for `%%`, `%m` and unknown specifiers

  bool isAnyOf(std::string_view specifiers) const { return specifiers.contains(specifier); }
  bool isString() const { return isAnyOf("sS"); }
  bool isCount() const { return specifier == 'n'; }
  bool isWide() const { return isAnyOf("CS") || (isAnyOf("cs") && integerBytes == sizeof(long)); }
};

class FormatParser {
public:
  explicit FormatParser(std::string_view format) : remaining(format) {}

  /// Returns the text up to the next conversion.
  std::string_view parseLiteral() { return takePrefix(remaining.find('%')); }

  /// Skips any literal text. Returns nothing at the end of the format.
  std::optional<Conversion> parseConversion() {
    parseLiteral();
    if (!consumePrefix("%"))
      return std::nullopt;
    Conversion conversion;
    const std::optional<uint32_t> position = parsePosition();
    conversion.flags = takeAnyOf("-+ #0'I");
    conversion.width = parseField();
    if (consumePrefix("."))
      conversion.precision = parseField();
    conversion.integerBytes = parseLengthModifier();
    if (!remaining.empty())
      conversion.specifier = takePrefix(1).front();
    if (conversion.isAnyOf("diouxXbBaAeEfFgGcCsSpn"))
      conversion.valueIndex = position ? *position : nextValueIndex++;
    return conversion;
  }

  /// Saturates at `INT_MAX`.
  static uint32_t parseNumber(std::string_view digits) {
    uint64_t number = 0;
    for (const char digit : digits)
      number = std::min<uint64_t>(number * 10 + (digit - '0'), INT_MAX);
    return number;
  }

private:
  std::string_view takePrefix(size_t count) {
    const std::string_view taken = remaining.substr(0, count);
    remaining.remove_prefix(taken.size());
    return taken;
  }
  std::string_view takeAnyOf(std::string_view characters) {
    return takePrefix(remaining.find_first_not_of(characters));
  }
  std::string_view takeDigits() { return takeAnyOf("0123456789"); }
  bool consumePrefix(std::string_view prefix) {
    return remaining.starts_with(prefix) && !takePrefix(prefix.size()).empty();
  }

  /// Parses `N$` into the index N - 1.
  std::optional<uint32_t> parsePosition() {
    const std::string_view start = remaining;
    if (const uint32_t position = parseNumber(takeDigits()); position != 0 && consumePrefix("$"))
      return position - 1;
    remaining = start;
    return std::nullopt;
  }

  FormatField parseField() {
    if (!consumePrefix("*"))
      return {.valueIndex = std::nullopt, .digits = takeDigits()};
    const std::optional<uint32_t> position = parsePosition();
    return {.valueIndex = position ? *position : nextValueIndex++, .digits = {}};
  }

  uint32_t parseLengthModifier() {
    if (consumePrefix("hh") || consumePrefix("w8") || consumePrefix("wf8"))
      return sizeof(char);
    if (consumePrefix("h") || consumePrefix("w16"))
      return sizeof(short);
    for (const char *modifier :
         {"ll", "l", "L", "q", "j", "z", "Z", "t", "w64", "wf16", "wf32", "wf64"})
      if (consumePrefix(modifier))
        return sizeof(long);
    consumePrefix("w32");
    return sizeof(int);
  }

  std::string_view remaining;
  uint32_t nextValueIndex = 0;
};

} // namespace loopgrid::abi
