#include "host/backends/sim/RaceDetector.h"

#include <algorithm>

namespace loopgrid::sim {
namespace {

constexpr size_t pageBytes = 1024;
/// A launch's elements beyond this count are not checked. The shadow cells take 256 MiB.
constexpr size_t maxCellCount = size_t{1} << 23U;

} // namespace

void RaceDetector::startLaunch(uint32_t laneCount) {
  pages.clear();
  cellCount = lastPhase = 0;
  waveSize = laneCount;
}

void RaceDetector::startBlock() {
  blockPhase = ++lastPhase;
  hasAcquired = false;
}

RaceDetector::ShadowPage *RaceDetector::getPage(uintptr_t pageIndex, size_t granularity) {
  const auto found = pages.find(pageIndex);
  ShadowPage *page = found != pages.end() ? &found->second : nullptr;
  if (page != nullptr && page->granularity <= granularity)
    return page;
  if (cellCount >= maxCellCount)
    return nullptr;
  ShadowPage finer{granularity, std::vector<ShadowCell>(pageBytes / granularity)};
  for (size_t index = 0; page != nullptr && index < finer.cells.size(); ++index)
    finer.cells[index] = page->cells[index * granularity / page->granularity];
  cellCount += finer.cells.size();
  return &(pages[pageIndex] = std::move(finer));
}

template <class Visit>
void RaceDetector::forEachCell(Range access, Visit visit) {
  const uintptr_t alignmentBits = access.begin | access.end | sizeof(uint64_t);
  for (uintptr_t address = access.begin; address < access.end;) {
    ShadowPage *page = getPage(address / pageBytes, alignmentBits & -alignmentBits);
    if (page == nullptr)
      return;
    visit(page->cells[address % pageBytes >> __builtin_ctzll(page->granularity)]);
    address += page->granularity;
  }
}

RaceDetector::AccessRecord RaceDetector::makeRecord(const Lane &lane, const char *location) {
  lastPhase = std::max(lastPhase, blockPhase + lane.barrierCount);
  return {location, blockPhase + lane.barrierCount, lane.rank};
}

bool RaceDetector::isUnordered(const AccessRecord &earlier, const Lane &lane) const {
  if (earlier.location == nullptr)
    return false;
  if (earlier.phase < blockPhase)
    return !hasAcquired;
  return earlier.phase == blockPhase + lane.barrierCount && earlier.rank != lane.rank &&
         !(lane.hasWaveSync && earlier.rank / waveSize == lane.rank / waveSize);
}

RaceDetector::ConflictingAccess RaceDetector::recordLoad(Range access, const Lane &lane,
                                                         const char *location) {
  ConflictingAccess conflict;
  forEachCell(access, [&](ShadowCell &cell) {
    if (isUnordered(cell.lastWrite, lane))
      conflict = {cell.lastWrite.location, true};
    if (!isUnordered(cell.lastRead, lane))
      cell.lastRead = makeRecord(lane, location);
  });
  return conflict;
}

RaceDetector::ConflictingAccess RaceDetector::recordStore(Range access, const Lane &lane,
                                                          const char *location) {
  ConflictingAccess conflict;
  forEachCell(access, [&](ShadowCell &cell) {
    if (isUnordered(cell.lastWrite, lane))
      conflict = {cell.lastWrite.location, true};
    else if (isUnordered(cell.lastRead, lane))
      conflict = {cell.lastRead.location, false};
    cell.lastWrite = makeRecord(lane, location);
  });
  return conflict;
}

} // namespace loopgrid::sim
