// The plugin's entry point: parses its options, and registers the front end and the pipeline.
#include "frontend/Consumer.h"
#include "frontend/common/Diagnostics.h"
#include "frontend/common/VariableNames.h"
#include "pipeline/Pipeline.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

using namespace clang;

namespace loopgrid {
namespace {

class LoopgridAction final : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &compiler,
                 const std::vector<std::string> &arguments) override {
    if (llvm::Error error = parseOptions(arguments).moveInto(options))
      reportError(compiler.getDiagnostics(), {}, "loopgrid: " + toString(std::move(error)));
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef /*file*/) override {
    CodeGenOptions &codeGen = compiler.getCodeGenOpts();
    if (codeGen.getDebugInfo() == llvm::codegenoptions::NoDebugInfo) {
      codeGen.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
      options.stripLineTables = true;
    }
    codeGen.PassBuilderCallbacks.emplace_back(
        [options = options,
         discardsNames = codeGen.DiscardValueNames != 0](llvm::PassBuilder &builder) {
          registerVariableNames(builder);
          registerPipeline(builder, options);
          if (discardsNames)
            registerDiscardNames(builder);
        });
    return createConsumer(compiler, options.stripLineTables);
  }

  Options options;
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): Clang's registry requires it
const FrontendPluginRegistry::Add<LoopgridAction> registration("loopgrid",
                                                               "run loop nests in parallel");

} // namespace
} // namespace loopgrid
