// Serializes a `FileResult` from a worker to the main process. Strings may hold arbitrary bytes.
#include "ScanFile.h"

#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/LEB128.h>

using namespace llvm;

namespace loopgrid::scan {
namespace {

struct Writer {
  void operator()(uint64_t number) const { encodeULEB128(number, out); }
  void operator()(NestStatus verdict) const { (*this)(to_underlying(verdict)); }
  void operator()(const std::string &text) const { (*this)(text.size()), out << text; }
  void operator()(const std::vector<std::string> &list) const {
    (*this)(list.size()), for_each(list, *this);
  }
  raw_ostream &out;
};

struct Reader {
  template <class Number>
  void operator()(Number &number) {
    number = static_cast<Number>(data.getULEB128(&offset));
  }
  void operator()(std::string &text) { text = data.getBytes(&offset, data.getULEB128(&offset)); }
  void operator()(std::vector<std::string> &list) {
    list.resize(data.getULEB128(&offset));
    for_each(list, std::ref(*this));
  }
  DataExtractor data;
  uint64_t offset = 0;
};

void forEachField(auto &position, auto &finding, auto &visitField) {
  std::apply([&](auto &...fields) { (visitField(fields), ...); },
             std::tie(position.file, position.line, position.column, finding.status, finding.detail,
                      finding.reductions, finding.checks, finding.insertion.offset,
                      finding.insertion.text, finding.insertion.fileHash, finding.insertion.error));
}

} // namespace

void serializeResult(const FileResult &result, raw_ostream &out) {
  const Writer writeField{out};
  writeField(result.errors);
  for (const auto &[position, finding] : result.findings)
    forEachField(position, finding, writeField);
}

FileResult deserializeResult(StringRef bytes) {
  FileResult result;
  Reader readField{DataExtractor(bytes, true, sizeof(void *))};
  readField(result.errors);
  while (readField.offset < bytes.size()) {
    SourcePosition position;
    Finding finding;
    forEachField(position, finding, readField);
    result.findings.addFinding(position, finding);
  }
  return result;
}

} // namespace loopgrid::scan
