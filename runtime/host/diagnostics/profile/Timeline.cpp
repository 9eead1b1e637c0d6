// The profile's timeline: a slice for each nest and copy, on the host thread that waited for it.
#include "host/diagnostics/profile/Record.h"

#include <format>
#include <unistd.h>

namespace loopgrid::profile {
namespace {

std::string quoteJson(const std::string &text) {
  std::string quoted = "\"";
  for (const unsigned char character : text)
    if (character < ' ' || character == '"' || character == '\\')
      quoted += std::format("\\u{:04x}", character);
    else
      quoted += static_cast<char>(character);
  return quoted + '"';
}

void printEvent(const Event &event, std::ostream &out) {
  const std::string location = event.location->toString();
  const std::string direction = event.toDevice ? "to device " : "to host ";
  std::print(out, R"({{"ph":"X","name":{},"cat":"{}","ts":{:.3f},"dur":{:.3f},"tid":{},)",
             quoteJson(event.device != nullptr ? location : direction + location),
             event.device != nullptr ? "nest" : "copy", toSeconds(event.start) * 1e6,
             toSeconds(event.time) * 1e6, event.thread);
  std::print(out, R"("args":{{"bytes":{})", event.bytes);
  if (event.device != nullptr)
    std::print(out, R"(,"device":{},"shape":{})", quoteJson(*event.device),
               quoteJson(event.shape.toString()));
  out << '}';
}

} // namespace

void printTimeline(const Record &record, std::ostream &out) {
  out << R"({"displayTimeUnit":"ns","traceEvents":[)";
  const pid_t process = getpid();
  const char *separator = "\n";
  for (const Event &event : record.events) {
    printEvent(event, out << separator);
    std::print(out, R"(,"pid":{}}})", process);
    separator = ",\n";
  }
  out << "\n]}\n";
}

} // namespace loopgrid::profile
