// The scan's result for each loop, and its text and JSON output.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <map>
#include <string>
#include <vector>

namespace loopgrid::scan {

struct SourcePosition {
  std::string file; ///< the canonical path
  unsigned line = 0, column = 0;

  auto operator<=>(const SourcePosition &) const = default;
};

/// The edit that annotates a loop.
struct Insertion {
  size_t offset = 0;
  std::string text = {};
  uint64_t fileHash = 0;  ///< of the text that was scanned
  std::string error = {}; ///< why no pragma can be inserted, or empty

  bool isPossible() const { return error.empty(); }
};

/// A loop that is compiled several times, as in a template or a header, gets its greatest status.
enum class NestStatus : uint8_t {
  Mapped,
  CpuOnly,
  Blocked,
  Inlined, ///< another nest inlines its function, which a pragma here would prevent
};

struct Finding {
  NestStatus status = NestStatus::Blocked;
  std::string detail; ///< the mapping, or the reason that there is none
  std::vector<std::string> reductions = {}, checks = {};
  Insertion insertion = {};

  bool isFixable() const { return status == NestStatus::Mapped && insertion.isPossible(); }
};

class Findings {
public:
  void addFinding(const SourcePosition &position, const Finding &finding);

  /// Prints one line for each loop, in the format of a compiler diagnostic.
  void printText(llvm::raw_ostream &out) const;
  void printJson(llvm::raw_ostream &out) const;

  auto begin() const { return findings.begin(); }
  auto end() const { return findings.end(); }

private:
  std::map<SourcePosition, Finding> findings;
};

/// The path of `file` relative to the working directory, if it is inside that directory.
std::string getDisplayPath(llvm::StringRef file);
bool isInDirectory(llvm::StringRef file, llvm::StringRef directory);

} // namespace loopgrid::scan
