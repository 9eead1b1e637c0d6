// Reports the arrays that are copied repeatedly, and how to avoid the copies.
#include "host/diagnostics/profile/Record.h"
#include "host/support/Units.h"

namespace loopgrid::profile {
namespace {

/// Four round trips, less a margin for rounding.
constexpr double minTransferCount = 7.5;
/// Smaller arrays are usually counters or results, whose copies are unavoidable.
constexpr uint64_t minArrayBytes = 1024;
constexpr size_t maxArrayCount = 8;

bool isCopiedRepeatedly(const ArrayTransferStats &array) {
  return array.transferCount >= minTransferCount && array.bytes >= minArrayBytes;
}

std::string getAdvice(const ArrayTransferStats &array) {
  if (array.transferCount >= minTransferCount * array.mappingCount) {
    const SourceLocation *hottest =
        std::ranges::max_element(array.bytesByLocation, {}, [](const auto &entry) {
          return entry.second;
        })->first;
    return "Host code needs it at every step, mostly at " + hottest->toString() +
           ". Annotate the loops that use it there, or copy only the part that they use.";
  }
  const std::string problem =
      "It is copied each time that " + array.location->toString() + " runs. ";
  const std::string loop =
      array.outerLine != 0
          ? "the loop at " + SourceLocation{array.location->file, array.outerLine}.toString()
          : "the loop that repeats that line";
  if (array.isImplicit && array.outerLine != 0)
    return problem + "Move '#pragma loopgrid' above " + loop + ".";
  return problem + "Put '#pragma acc data copy(...)' for it above " + loop + ".";
}

} // namespace

void printAdvice(const Record &record, std::ostream &out) {
  std::vector<const ArrayTransferStats *> arrays;
  for (const auto &[pointer, array] : record.arrays)
    if (isCopiedRepeatedly(array))
      arrays.push_back(&array);
  std::ranges::sort(arrays, std::greater(), [](const ArrayTransferStats *array) {
    return array->transfers.toDevice + array->transfers.toHost;
  });
  for (const ArrayTransferStats *array :
       std::span(arrays).first(std::min(arrays.size(), maxArrayCount)))
    std::println(out, "loopgrid: '{}' ({}) was copied {:.0f} times, which took {}.\n  {}",
                 array->name, formatBytes(array->bytes), array->transferCount,
                 formatSeconds(toSeconds(array->transfers.time)), getAdvice(*array));
  if (arrays.size() > maxArrayCount)
    std::println(out, "loopgrid: {} more arrays were copied repeatedly.",
                 arrays.size() - maxArrayCount);
}

} // namespace loopgrid::profile
