#include "pipeline/Remarks.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace loopgrid {
namespace {

constexpr const char *passName = "loopgrid";

template <class Remark>
void emitRemark(const ComputeRegion &region, const DebugLoc &location, const std::string &text) {
  Remark message(passName, "Loop", location ? location : region.begin->getDebugLoc(),
                 region.begin->getParent());
  region.begin->getContext().diagnose(message << text);
}

void emitDiagnostic(const ComputeRegion &region, const DebugLoc &location, const std::string &text,
                    DiagnosticSeverity severity) {
  region.begin->getContext().diagnose(
      DiagnosticInfoUnsupported(*region.begin->getFunction(), text,
                                location ? location : region.begin->getDebugLoc(), severity));
}

std::string formatLocation(const DILocation &location) {
  return formatv("{0}:{1}:{2}", sys::path::filename(location.getFilename()), location.getLine(),
                 location.getColumn());
}

/// Appends the inlined frames of `location` to `text`, and returns the outermost call site.
DebugLoc appendInlineStack(DebugLoc location, std::string &text) {
  for (; location && location->getInlinedAt(); location = location->getInlinedAt())
    text += formatv(", in '{0}' at {1}", location->getScope()->getSubprogram()->getName(),
                    formatLocation(*location));
  return location;
}

/// Omits duplicates, which occur when the members of a struct have one source name.
template <class Texts>
std::string joinDistinct(const Texts &texts, StringRef separator) {
  SmallVector<std::string> distinct;
  for (const auto &text : texts)
    if (!is_contained(distinct, text))
      distinct.emplace_back(text);
  return join(distinct, separator);
}

std::string formatTransfers(const Footprints &footprints) {
  SmallVector<std::string> parts;
  for (const auto &[flags, direction] : {std::pair<uint32_t, StringRef>(abi::Reads, "in"),
                                         {abi::Writes, "out"},
                                         {abi::Reads | abi::Writes, "in and out"}}) {
    SmallVector<StringRef> names;
    for (const LaunchArray &array : footprints.arrays)
      if ((array.flags & (abi::Reads | abi::Writes | abi::ReadByHost)) == flags)
        names.push_back(array.name);
    if (!names.empty())
      parts.push_back(joinDistinct(names, ", ") + " " + direction.str());
  }
  return join(parts, "; ");
}

} // namespace

std::string formatSerializationReason(const SerializationReason &serialization) {
  std::string text = serialization.message;
  SmallVector<std::string, 2> locations;
  for (const DebugLoc &location : {serialization.first, serialization.second})
    if (location && location.getLine() != 0) // merged instructions have line 0
      locations.push_back(formatLocation(*location));
  if (!locations.empty())
    text += " (" + join(locations, " and ") + ")";
  return serialization.advice.empty() ? text : text + "; " + serialization.advice;
}

std::string formatReductions(const Loop &loop) {
  SmallVector<std::string> parts;
  for (const Reduction &reduction : loop.reductions) {
    const std::string payload = joinDistinct(map_range(reduction.payload, getSourceName), ", ");
    if (reduction.key)
      parts.push_back(formatv("{0} of {1}{2}{3}", getSpelling(reduction.op),
                              getSourceName(reduction.key), payload.empty() ? "" : " with ",
                              payload));
    else
      parts.push_back("last value of " + payload);
  }
  return joinDistinct(parts, "; ");
}

void emitNestRemarks(const LoweredNest &lowered, const ComputeRegion &region) {
  auto emitTopicRemark = [&](const DebugLoc &location, StringRef topic, const std::string &text) {
    if (!text.empty())
      emitRemark<OptimizationRemark>(region, location, (topic + ": " + text).str());
  };
  for (const bool isCpu : {false, true}) {
    auto kernel = find_if(lowered.kernels, [&](const Kernel &candidate) {
      return (candidate.variantInfo.kind == abi::ScheduleKind::Cpu) == isCpu &&
             !(isCpu && candidate.variantInfo.flags & abi::SplitTeams);
    });
    std::string text;
    raw_string_ostream out(text);
    if (kernel != lowered.kernels.end())
      kernel->schedule.printMapping(out);
    emitTopicRemark(lowered.location, isCpu ? "on the CPU" : "on a GPU", text);
  }
  for (const Loop &loop : lowered.nest.loops)
    if (loop.isParallel)
      emitTopicRemark(loop.annotation.location,
                      "loop over " + loop.annotation.indexName + " reduces",
                      formatReductions(loop));
  emitTopicRemark(lowered.location, "rewritten", join(lowered.parallelism.transformRemarks, "; "));
  emitTopicRemark(lowered.location, "copied unless present", formatTransfers(lowered.footprints));
  std::vector<std::string> checks = lowered.parallelism.checkRemarks;
  if (lowered.nest.needsRuntimeChecks && lowered.footprints.arrays.size() > 1)
    checks.emplace_back("no written array overlaps another");
  const AbnormalExits &exits = lowered.footprints.abnormalExits;
  if (exits.call)
    checks.emplace_back("nothing will throw or exit");
  emitTopicRemark(lowered.location, "checked at launch", join(checks, "; "));
  if (exits.call && !lowered.footprints.inspectsAbnormalExits && !exits.isExact)
    emitDiagnostic(
        region, lowered.location,
        formatSerializationReason(
            {{},
             exits.call->getDebugLoc(),
             {},
             "loop stays serial: whether it throws or exits cannot be determined before the launch",
             "report the failure through a variable, or use 'assert'"}),
        DS_Warning);
}

void emitSerialLoopDiagnostics(const LaunchPlan &plan, const ComputeRegion &region) {
  for (const Instruction *call : plan.caughtCalls) {
    std::string text = "a compute construct cannot catch an exception that is thrown here";
    const DebugLoc location = appendInlineStack(call->getDebugLoc(), text);
    emitDiagnostic(region, location, text + "; report the failure through a variable", DS_Error);
  }
  std::vector<SerializationReason> serializations = plan.serializations;
  for (const auto &nest : plan.nests)
    append_range(serializations, nest->parallelism.serializationReasons);
  bool isWarningPending = region.getDirective() != abi::Directive::Serial &&
                          region.getDirective() != abi::Directive::Parallel &&
                          none_of(plan.nests, [](const auto &nest) { return nest->isParallel(); });
  for (const SerializationReason &serialization : serializations) {
    const std::string text = "loop stays serial: " + formatSerializationReason(serialization);
    if (serialization.contradictsAnnotation || std::exchange(isWarningPending, false))
      emitDiagnostic(region, serialization.loop, text, DS_Warning);
    else
      emitRemark<OptimizationRemarkMissed>(region, serialization.loop, text);
  }
}

void diagnoseUnsupportedFeature(const UnsupportedFeature &feature, const PlannedNest &nest,
                                const ComputeRegion &region, bool isError) {
  std::string text = "a GPU cannot run " + feature.description;
  // An instruction that was merged from several lines has line 0.
  const bool hasLine = feature.location && feature.location->getLine() != 0;
  const DebugLoc location =
      appendInlineStack(hasLine ? DebugLoc(feature.location) : nest.location, text);
  emitDiagnostic(region, location, isError ? text : text + ", so the nest stays on the CPU",
                 isError ? DS_Error : DS_Warning);
}

} // namespace loopgrid
