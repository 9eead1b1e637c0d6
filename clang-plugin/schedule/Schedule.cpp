#include "schedule/Schedule.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace loopgrid {
namespace {

std::string joinIndexNames(ArrayRef<const Loop *> loops) {
  return join(map_range(loops, [](const Loop *loop) { return loop->annotation.indexName; }), ", ");
}

void printAxis(const Schedule &schedule, const Axis &axis, raw_ostream &out) {
  out << joinIndexNames(axis.loops) << " -> ";
  if (schedule.isCpu()) {
    out << (&axis == &schedule.axes.front() ? "threads and SIMD" : "threads");
  } else {
    ListSeparator separator(" and ");
    if (axis.gridDimension != noDimension)
      out << separator << "blocks." << "xyz"[axis.gridDimension];
    if (axis.blockDimension != noDimension)
      out << separator << "threads." << "xyz"[axis.blockDimension];
  }
  if (axis.coarsening.factor > 1)
    out << " (" << axis.coarsening.factor << " at a time)";
}

void printTeams(const TeamMapping &teams, StringRef threads, raw_ostream &out) {
  out << "; " << joinIndexNames(teams.loops) << " -> " << threads
      << (teams.isSplit ? " and blocks.z" : "");
  if (!teams.phaseLoops.empty())
    out << "; up to " << teams.phaseLoops.size() << " launches";
}

void printRowTeams(const RowTeamMapping &teams, raw_ostream &out) {
  printTeams(teams, "threads.x", out);
  if (teams.unrollAndJamLoop)
    out << "; " << joinIndexNames(teams.unrollAndJamLoop) << " ("
        << RowTeamMapping::jamCoarsening.factor << " at a time)";
  out << (teams.isSingleStep ? "; rows kept in registers" : "")
      << (teams.isLoadBalanced ? "; long rows get a block" : "");
}

void printTiling(const TileMapping &tiling, raw_ostream &out) {
  if (tiling.triangle)
    out << "; tiles outside the triangle skipped";
  if (tiling.tiledLoop)
    out << "; " << joinIndexNames(tiling.tiledLoop) << " in tiles of " << tiling.depth
        << (tiling.isSplit ? " and over blocks.z" : "");
  for (const SharedMemoryTile &tile : tiling.sharedTiles)
    out << "; " << tile.access->array->name << " staged in shared memory";
}

void printCpuMapping(const CpuMapping &cpu, raw_ostream &out) {
  if (!cpu.loops.empty())
    out << "; " << joinIndexNames(cpu.loops) << " -> threads";
  out << (cpu.isCyclic ? "; cyclic distribution" : "")
      << (cpu.cacheTileSize[0] != 0 ? "; cache tiles" : "");
}

} // namespace

abi::ScheduleKind Schedule::getKind() const {
  return std::visit([]<class Mapping>(const Mapping &) { return Mapping::kind; }, mapping);
}

const TeamMapping &Schedule::getTeams() const {
  static const TeamMapping noTeams{};
  return *std::visit(
      []<class Mapping>(const Mapping &alternative) -> const TeamMapping * {
        if constexpr (std::derived_from<Mapping, TeamMapping>)
          return &alternative;
        return &noTeams;
      },
      mapping);
}

const Loop *Schedule::getTiledLoop() const {
  const auto *tiling = getMapping<TileMapping>();
  return tiling ? tiling->tiledLoop : nullptr;
}

void Schedule::printMapping(raw_ostream &out) const {
  ListSeparator separator("; ");
  for (const Axis &axis : reverse(axes))
    printAxis(*this, axis, out << separator);
  std::visit(
      makeVisitor([&](const SerialMapping &) { out << "one thread"; },
                  [&](const RowTeamMapping &teams) { printRowTeams(teams, out); },
                  [&](const ColumnTeamMapping &teams) { printTeams(teams, "threads.y", out); },
                  [&](const TileMapping &tiling) { printTiling(tiling, out); },
                  [&](const CpuMapping &cpu) { printCpuMapping(cpu, out); }, [](const auto &) {}),
      mapping);
  if (!vectorAccesses.empty())
    out << "; 16-byte accesses";
  if (reductionArray)
    out << "; private copies of " << reductionArray->name;
}

} // namespace loopgrid
