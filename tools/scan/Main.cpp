// loopgrid-scan: lists the unannotated loop nests, and how `#pragma loopgrid` would map each.
#include "CompileCommands.h"
#include "Fix.h"
#include "ScanFile.h"
#include "Workers.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/Threading.h>

using namespace llvm;
using namespace loopgrid::scan;
using clang::tooling::CompileCommand;

namespace {

cl::OptionCategory category("Options");
cl::list<std::string> inputs(cl::Positional, cl::cat(category),
                             cl::desc("[compile_commands.json] [FILE...] [-- COMPILER-FLAG...]"));
cl::opt<std::string> buildDirectory("p", cl::cat(category), cl::value_desc("directory"),
                                    cl::desc("The directory that contains compile_commands.json"));
cl::opt<bool> fix("fix", cl::cat(category), cl::desc("Insert the pragmas into the source files"));
cl::opt<bool> asJson("json", cl::cat(category), cl::desc("Print the list as JSON"));
cl::opt<std::string> exclude("exclude", cl::cat(category), cl::value_desc("regex"),
                             cl::desc("Exclude the sources and headers whose full paths match"));
cl::opt<unsigned> jobs("j", cl::cat(category), cl::Prefix, cl::value_desc("count"),
                       cl::desc("Number of parallel jobs; the default is the core count"));

void printError(const Twine &message) { errs() << "loopgrid-scan: error: " << message << '\n'; }

std::string getRealPath(const Twine &path) {
  SmallString<128> real;
  return sys::fs::real_path(path, real) ? path.str() : std::string(real);
}

bool isExcluded(StringRef file) { return !exclude.empty() && Regex(exclude).match(file); }

/// A header is scanned if it is inside the working directory or the source file's directory.
FileResult scanCommand(const CompileCommand &command) {
  const std::string workingDirectory = getRealPath("."), source = getRealPath(command.Filename);
  return scanFile(command, [&](StringRef file) {
    return !isExcluded(file) && (isInDirectory(file, workingDirectory) ||
                                 isInDirectory(file, sys::path::parent_path(source)));
  });
}

/// Returns whether every file could be scanned.
Expected<bool> scanFiles(ArrayRef<CompileCommand> commands, Findings &findings) {
  size_t doneCount = 0, failedCount = 0;
  const auto collectResult = [&](size_t job, std::optional<StringRef> output) {
    const FileResult result =
        output ? deserializeResult(*output) : FileResult{{}, "error: the scanner crashed\n"};
    const std::string name = getDisplayPath(getRealPath(commands[job].Filename));
    if (commands.size() > 1)
      errs() << '[' << ++doneCount << '/' << commands.size() << "] " << name << '\n';
    if (!result.errors.empty()) {
      errs() << result.errors;
      printError("'" + name + "' was not scanned");
      ++failedCount;
    }
    for (const auto &[position, finding] : result.findings)
      findings.addFinding(position, finding);
  };
  if (Error error = runJobs(
          commands.size(), hardware_concurrency(jobs).compute_thread_count(),
          [&](size_t job, raw_ostream &out) { serializeResult(scanCommand(commands[job]), out); },
          collectResult))
    return error;
  return failedCount == 0;
}

/// Applies `--fix` and prints the summary. Returns false if a file could not be rewritten.
bool fixAndSummarize(const Findings &findings) {
  const auto countFindings = [&](auto predicate) {
    return count_if(make_second_range(findings), predicate);
  };
  unsigned insertedCount = 0;
  bool succeeded = true;
  if (fix)
    handleAllErrors(insertPragmas(findings, insertedCount), [&](const ErrorInfoBase &error) {
      printError(error.message());
      succeeded = false;
    });
  errs() << "loopgrid-scan: " << countFindings([](const Finding &finding) {
    return finding.status == NestStatus::Mapped;
  }) << " of "
         << std::distance(findings.begin(), findings.end()) << " nests can be mapped";
  if (fix)
    errs() << "; pragmas inserted: " << insertedCount;
  errs() << '\n';
  return succeeded;
}

} // namespace

int main(int argc, const char **argv) {
  const ExitOnError exitOnError("loopgrid-scan: error: ", 2);
  std::string message;
  auto flags = clang::tooling::FixedCompilationDatabase::loadFromCommandLine(argc, argv, message);
  cl::HideUnrelatedOptions(category);
  cl::SetVersionPrinter([](raw_ostream &out) { out << "Loopgrid " LOOPGRID_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(
          argc, argv, "Lists the loop nests that '#pragma loopgrid' could map.\n", &errs()))
    return 2;
  if (!message.empty() || (!exclude.empty() && !Regex(exclude).isValid(message)))
    exitOnError(createStringError(message));
  if (!buildDirectory.empty())
    inputs.push_back(buildDirectory);
  std::vector<CompileCommand> commands = exitOnError(findCompileCommands(inputs, std::move(flags)));
  erase_if(commands,
           [](const CompileCommand &command) { return isExcluded(getRealPath(command.Filename)); });

  InitializeNativeTarget();
  Findings findings;
  const bool scannedAll = exitOnError(scanFiles(commands, findings));
  if (asJson)
    findings.printJson(outs());
  else
    findings.printText(outs());
  outs().flush();
  return fixAndSummarize(findings) && scannedAll ? 0 : 1;
}
