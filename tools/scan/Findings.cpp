#include "Findings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

namespace loopgrid::scan {
namespace {

struct StatusText {
  StringRef key, message;
};

StatusText getStatusText(NestStatus status) {
  constexpr std::array<StatusText, 4> texts{{{"mapped", "nest can be mapped"},
                                             {"cpu-only", "nest can run only on the CPU's cores"},
                                             {"blocked", "nest cannot be mapped"},
                                             {"covered", "nest needs no pragma"}}};
  return texts.at(to_underlying(status));
}

std::string formatFinding(const Finding &finding) {
  std::string text = (getStatusText(finding.status).message + ": " + finding.detail).str();
  if (!finding.reductions.empty())
    text += "; reduces " + join(finding.reductions, "; ");
  if (!finding.checks.empty())
    text += "; checked at launch: " + join(finding.checks, "; ");
  if (finding.status == NestStatus::Mapped && !finding.isFixable())
    text += "; " + finding.insertion.error;
  return text;
}

json::Value toJsonString(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

json::Object toJson(const SourcePosition &position, const Finding &finding) {
  json::Object object{{"file", toJsonString(position.file)},
                      {"line", position.line},
                      {"column", position.column},
                      {"verdict", getStatusText(finding.status).key},
                      {"detail", toJsonString(finding.detail)},
                      {"reductions", json::Array(map_range(finding.reductions, toJsonString))},
                      {"checks", json::Array(map_range(finding.checks, toJsonString))},
                      {"message", toJsonString(formatFinding(finding))}};
  if (finding.isFixable())
    object["fix"] =
        json::Object{{"offset", finding.insertion.offset}, {"text", finding.insertion.text}};
  return object;
}

} // namespace

bool isInDirectory(StringRef file, StringRef directory) {
  return file.consume_front(directory.rtrim('/')) && file.starts_with("/");
}

std::string getDisplayPath(StringRef file) {
  SmallString<128> workingDirectory;
  if (sys::fs::real_path(".", workingDirectory) || !isInDirectory(file, workingDirectory))
    return file.str();
  return file.drop_front(workingDirectory.size()).ltrim('/').str();
}

void Findings::addFinding(const SourcePosition &position, const Finding &finding) {
  // Files finish in any order, so a total order on findings keeps the output deterministic.
  const auto getRank = [](const Finding &candidate) {
    return std::tuple(candidate.status, !candidate.isFixable(), formatFinding(candidate));
  };
  const auto [entry, isNew] = findings.try_emplace(position, finding);
  if (!isNew && getRank(finding) > getRank(entry->second))
    entry->second = finding;
}

void Findings::printText(raw_ostream &out) const {
  for (const auto &[position, finding] : findings)
    out << getDisplayPath(position.file) << ':' << position.line << ':' << position.column << ": "
        << formatFinding(finding) << '\n';
}

void Findings::printJson(raw_ostream &out) const {
  json::OStream stream(out, 2);
  stream.array([&] {
    for (const auto &[position, finding] : findings)
      stream.value(toJson(position, finding));
  });
  out << '\n';
}

} // namespace loopgrid::scan
