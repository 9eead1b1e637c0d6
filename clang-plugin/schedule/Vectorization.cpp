#include "schedule/Vectorization.h"

#include "schedule/AccessPatterns.h"
#include "schedule/Tuning.h"
#include "support/TargetInfo.h"

#include <llvm/IR/Constants.h>

using namespace llvm;

namespace loopgrid {
namespace {

constexpr unsigned vectorBytes = GpuTargetInfo::vectorBytes;

uint64_t getStrideBytes(const VectorAccess &candidate) {
  return getConstantTerm(
      candidate.access->offset->value.getCoefficient(candidate.loop->inductionVariable));
}

/// Collects the accesses that vary with `loops`. Returns true if all have short strides.
bool collectVectorAccesses(const Nest &nest, ArrayRef<const Loop *> loops, Schedule &schedule) {
  for (const Access &access : nest.accesses)
    for (const Loop *loop : loops) {
      const Stride stride = classifyStride(nest, access, *loop);
      if (stride == Stride::None || stride == Stride::Irregular ||
          access.loop == schedule.getTiledLoop())
        continue;
      if (stride == Stride::Long || access.array->kind != Array::Kind::Direct ||
          !nest.getAccess(access.instruction) || !nest.isAnalyzable(access.offset->value))
        return false;
      schedule.vectorAccesses.push_back({&access, loop, 0});
    }
  return !schedule.vectorAccesses.empty();
}

/// Sets the alignments for vectors of `width`. Returns true if any exceeds its access's size.
bool computeAlignments(Schedule &schedule, unsigned width) {
  schedule.preconditions |= abi::Aligned;
  for (VectorAccess &candidate : schedule.vectorAccesses)
    candidate.alignment = MinAlign(getStrideBytes(candidate) * width, vectorBytes);
  return any_of(schedule.vectorAccesses, [](const VectorAccess &candidate) {
    return candidate.alignment > getAccessSize(*candidate.access);
  });
}

/// Misaligned vector loads gain little, and misaligned vector stores are slower than scalar ones.
bool areVectorsAligned(ArrayRef<VectorAccess> accesses, unsigned offset) {
  return all_of(accesses, [&](const VectorAccess &candidate) {
    return any_of(accesses, [&](const VectorAccess &other) {
      const uint64_t start =
          getConstantTerm(other.access->offset->value) + offset * getStrideBytes(other);
      return other.access->array == candidate.access->array &&
             other.access->writes == candidate.access->writes && start % other.alignment == 0;
    });
  });
}

} // namespace

std::optional<Schedule> vectorizeAccesses(const Nest &nest, Schedule schedule, unsigned maxWidth) {
  auto *teams = std::get_if<RowTeamMapping>(&schedule.mapping);
  const ArrayRef<const Loop *> laneLoops = teams ? teams->loops : schedule.axes.front().loops;
  if (!collectVectorAccesses(nest, laneLoops, schedule))
    return std::nullopt;
  uint64_t strideAlignment = 1; // the largest power of two that divides a stride
  for (const VectorAccess &candidate : schedule.vectorAccesses)
    strideAlignment = std::max(strideAlignment, MinAlign(getStrideBytes(candidate), vectorBytes));
  const unsigned width = std::min<unsigned>(maxWidth, vectorBytes / strideAlignment);
  const bool isShort = isShortLoop(*laneLoops.front());
  if (!computeAlignments(schedule, width) ||
      (isShort && cast<ConstantInt>(laneLoops.front()->tripCount)->getZExtValue() % width != 0))
    return std::nullopt;

  // Peel for an image's interior, which starts inside a row. Elements over 2 bytes do not benefit.
  const auto offsets = seq(teams || isShort || strideAlignment > 2 ? 1U : width);
  const auto offset = find_if(offsets, [&](unsigned candidateOffset) {
    return areVectorsAligned(schedule.vectorAccesses, candidateOffset);
  });
  if (offset == offsets.end())
    return std::nullopt;

  const unsigned vectorCost = width * estimateCost(*laneLoops.front());
  for (Axis &axis : drop_begin(schedule.axes)) {
    Coarsening &outer = axis.coarsening;
    // One vector keeps enough bytes in flight, unless few blocks stride over a reduction.
    if (outer.vectorWidth == 1)
      outer.factor = nest.root->reductions.empty() ? 1 : std::min(outer.factor, 2U);
    while (outer.vectorWidth > 1 && outer.factor * vectorCost > 3 * tuning::maxStepCost)
      outer.vectorWidth = outer.factor /= 2;
    if (outer.vectorWidth > 1 && outer.factor * vectorCost > 2 * tuning::maxStepCost)
      schedule.minResidentBlocks = 2; // or the reused loads exhaust the registers
  }
  Coarsening &coarsening = teams ? teams->coarsening : schedule.axes.front().coarsening;
  coarsening = {std::max(coarsening.factor, width), width, *offset};
  return schedule;
}

std::optional<Schedule> vectorizeTileEpilogue(const Nest &nest, Schedule schedule) {
  const Axis &x = schedule.axes.front();
  if (std::get<TileMapping>(schedule.mapping).triangle ||
      !collectVectorAccesses(nest, x.loops, schedule) ||
      !computeAlignments(schedule, x.coarsening.vectorWidth) ||
      !areVectorsAligned(schedule.vectorAccesses, 0))
    return std::nullopt;
  return schedule;
}

} // namespace loopgrid
