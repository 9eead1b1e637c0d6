// The profile's table: one row per source line and device, by descending total time.
#include "host/diagnostics/profile/Record.h"
#include "host/support/Units.h"

#include <iomanip>

namespace loopgrid::profile {
namespace {

using Row = std::array<std::string, 10>;
constexpr std::array isText{true, true, false, false, false, true, false, false, false, false};

std::string formatDimensions(const Dim3 &sizes) {
  std::string text = std::to_string(sizes[0]);
  for (size_t axis = 1; axis < (sizes[2] != 1 ? 3 : sizes[1] != 1 ? 2 : 1); ++axis)
    text += "x" + std::to_string(sizes[axis]);
  return text;
}

Clock::duration getTotalTime(const LineStats &line) {
  Clock::duration time = line.transfers.time;
  for (const auto &[device, stats] : line.statsByDevice)
    time += stats.time + stats.setup;
  return time;
}

/// Sorts lines by total time. A directive's copies are attributed to the line of its only nest.
std::vector<std::pair<SourceLocation, LineStats>> rankLines(const Record &record) {
  std::map<SourceLocation, LineStats> merged;
  for (const auto &[location, line] : record.lines) {
    merged[location].statsByDevice = line.statsByDevice;
    merged[line.onlyNest != nullptr ? *line.onlyNest : location].transfers += line.transfers;
  }
  std::vector<std::pair<SourceLocation, LineStats>> lines(merged.begin(), merged.end());
  std::ranges::sort(lines, std::greater(),
                    [](const auto &line) { return getTotalTime(line.second); });
  return lines;
}

std::string formatBandwidth(const NestStats &stats) {
  if (stats.bytes == 0 || stats.time.count() == 0)
    return "";
  return (stats.hasUnknownFootprint ? ">" : "") +
         formatNumber(stats.bytes / toSeconds(stats.time) / 1e9);
}

void addRows(const SourceLocation &location, const LineStats &line, std::vector<Row> &rows) {
  const size_t first = rows.size();
  for (const auto &[device, stats] : line.statsByDevice)
    rows.push_back({location.toString(), device, std::to_string(stats.calls),
                    formatSeconds(toSeconds(stats.time)), formatSeconds(toSeconds(stats.setup)),
                    stats.shape.toString(), formatBandwidth(stats)});
  const TransferStats &transfers = line.transfers;
  if (transfers.toDevice + transfers.toHost == 0)
    return;
  if (rows.size() == first)
    rows.push_back({location.toString()});
  rows.back()[7] = formatBytes(transfers.toDevice);
  rows.back()[8] = formatBytes(transfers.toHost);
  rows.back()[9] = formatSeconds(toSeconds(transfers.time));
}

} // namespace

std::string LaunchShape::toString() const {
  const std::string suffix = reason != nullptr ? std::string(" (") + reason + ")" : "";
  if (grid[0] == 0)
    return "loop" + suffix;
  if (isCpu)
    return std::to_string(grid[0]) + (grid[0] == 1 ? " thread" : " threads") + suffix;
  return formatDimensions(grid) + (grid == Dim3{1, 1, 1} ? " block of " : " blocks of ") +
         formatDimensions(block) + suffix;
}

void printTable(const Record &record, std::ostream &out) {
  std::vector<Row> rows = {{"line", "device", "calls", "time", "setup", "shape", "GB/s",
                            "to device", "to host", "copying"}};
  for (const auto &[location, line] : rankLines(record))
    addRows(location, line, rows);

  std::array<size_t, isText.size()> widths{};
  for (const Row &row : rows)
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  out << "loopgrid: profile of the " << formatSeconds(toSeconds(record.elapsed))
      << " since the first directive\n";
  for (const Row &row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      out << "  " << (isText[column] ? std::left : std::right) << std::setw(widths[column])
          << (row[column].empty() ? "-" : row[column]);
    out << '\n';
  }
}

} // namespace loopgrid::profile
