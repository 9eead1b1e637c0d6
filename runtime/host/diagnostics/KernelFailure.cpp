#include "host/diagnostics/KernelFailure.h"

#include <cstdio>
#include <cstdlib>
#include <ranges>

// glibc declares it only without NDEBUG.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[noreturn, gnu::visibility("default")]] void
__assert_fail(const char *condition, const char *file, unsigned line,
              const char *function) noexcept;

namespace loopgrid {

KernelFailure::KernelFailure(std::string_view text, int status)
    : LocatedError(std::string(text.substr(1, text.find(abi::failureFieldSeparator) - 1))),
      kind(static_cast<abi::FailureKind>(text.front())), status(status) {
  for (const auto field : std::views::split(text.substr(1), abi::failureFieldSeparator))
    fields.emplace_back(std::string_view(field));
  fields.resize(4); // the text may have been truncated
}

void KernelFailure::repeatOnHost() const {
  using enum abi::FailureKind;
  if (kind == Error)
    return;
  if (kind == Assertion || !fields[0].empty())
    std::fflush(nullptr);
  if (!fields[0].empty())
    printError(*this);
  switch (kind) {
  case Assertion:
    __assert_fail(fields[1].c_str(), fields[2].c_str(), status, fields[3].c_str());
  case Trap:
    __builtin_trap();
  case Exit:
    std::exit(status);
  case QuickExit:
    std::quick_exit(status);
  case ImmediateExit:
    std::_Exit(status);
  default:
    std::abort();
  }
}

} // namespace loopgrid
