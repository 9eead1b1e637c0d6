#include "ScanFile.h"

#include "LoopScanner.h"
#include "frontend/common/VariableNames.h"

#include <clang/Basic/DiagnosticDriver.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/Tooling.h>

using namespace clang;

namespace loopgrid::scan {
namespace {

/// Ignores errors about unknown flags, because the command may be for another compiler.
class ErrorPrinter final : public TextDiagnosticPrinter {
public:
  using TextDiagnosticPrinter::TextDiagnosticPrinter;

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    if (level != DiagnosticsEngine::Remark &&
        !llvm::is_contained<unsigned>(
            {diag::err_drv_unknown_argument, diag::err_drv_unknown_argument_with_suggestion,
             diag::err_drv_unsupported_opt, diag::err_drv_unsupported_option_argument},
            diagnostic.getID()))
      TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
  }
};

/// Loops with OpenMP directives are analyzed as serial loops. `_OPENMP` is set to version 4.5,
/// because for later versions `omp.h` itself contains directives.
void ignoreOpenMp(CompilerInstance &compiler) {
  LangOptions &language = compiler.getLangOpts();
  if (language.OpenMP != 0 && !language.OpenMPSimd)
    compiler.getPreprocessorOpts().addMacroDef("_OPENMP=201511");
  language.OpenMP = 0;
  language.OpenMPSimd = false;
}

/// A precompiled header was built by another compiler, or without markers on the candidate loops.
void readHeaderAsText(CompilerInstance &compiler) {
  PreprocessorOptions &options = compiler.getPreprocessorOpts();
  SmallString<128> header(std::exchange(options.ImplicitPCHInclude, {}));
  llvm::sys::path::replace_extension(header, "");
  if (!header.empty() && compiler.getVirtualFileSystem().exists(header) &&
      !llvm::is_contained(options.Includes, header))
    options.Includes.emplace(options.Includes.begin(), header);
}

/// Disables instrumentation, which would hinder the analysis, and all output files.
void disableExtraOutputs(CompilerInstance &compiler) {
  CodeGenOptions &codeGen = compiler.getCodeGenOpts();
  compiler.getLangOpts().Sanitize.clear();
  compiler.getDependencyOutputOpts() = {};
  compiler.getDiagnosticOpts().ShowCarets = false; // also "1 error generated"
  codeGen.setProfileInstr(llvm::driver::ProfileNone);
  codeGen.CoverageMapping = false;
  codeGen.CoverageNotesFile = codeGen.CoverageDataFile = codeGen.OptRecordFile = "";
}

class ScanAction final : public EmitLLVMOnlyAction {
public:
  ScanAction(const FileFilter &shouldScan, Findings &findings)
      : shouldScan(shouldScan), findings(findings) {}

private:
  bool BeginInvocation(CompilerInstance &compiler) override {
    usesOpenMp = compiler.getLangOpts().OpenMP != 0;
    ignoreOpenMp(compiler);
    readHeaderAsText(compiler);
    disableExtraOutputs(compiler);
    CodeGenOptions &codeGen = compiler.getCodeGenOpts();
    codeGen.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    codeGen.DebugColumnInfo = true;
    codeGen.PassBuilderCallbacks.emplace_back([this](llvm::PassBuilder &builder) {
      registerVariableNames(builder);
      registerLoopScanner(builder, loops, findings);
    });
    return EmitLLVMOnlyAction::BeginInvocation(compiler);
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef file) override {
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    consumers.push_back(
        createConsumer(compiler, /*ownsLocations=*/false,
                       createCandidateSelector(compiler.getPreprocessor(), usesOpenMp, shouldScan,
                                               loops, findings)));
    consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(compiler, file));
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }

  const FileFilter &shouldScan;
  Findings &findings;
  SourceLoops loops;
  bool usesOpenMp = false;
};

} // namespace

FileResult scanFile(const tooling::CompileCommand &command, const FileFilter &shouldScan) {
  FileResult result;
  // A separate file system object leaves the process's working directory unchanged.
  const IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystem =
      llvm::vfs::createPhysicalFileSystem();
  if (const std::error_code error = fileSystem->setCurrentWorkingDirectory(command.Directory))
    return {{}, "error: '" + command.Directory + "': " + error.message() + "\n"};
  const auto files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), fileSystem);
  llvm::raw_string_ostream errors(result.errors);
  DiagnosticOptions options;
  ErrorPrinter printer(errors, options);
  tooling::ToolInvocation invocation(
      command.CommandLine, std::make_unique<ScanAction>(shouldScan, result.findings), files.get());
  invocation.setDiagnosticConsumer(&printer);
  if (invocation.run())
    result.errors.clear();
  else
    result = {{}, result.errors.empty() ? "error: it does not compile\n" : result.errors};
  return result;
}

} // namespace loopgrid::scan
