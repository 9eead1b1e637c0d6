#include "frontend/common/FunctionAttributes.h"

#include "support/Attributes.h"
#include "support/DeviceFunctions.h"

#include <clang/AST/ASTContext.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

using namespace clang;

namespace loopgrid {
namespace {

struct FunctionAttributePass : llvm::PassInfoMixin<FunctionAttributePass> {
  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager & /*all*/) const {
    for (const StringRef symbol : symbols.keys())
      if (llvm::GlobalValue *value = module.getNamedValue(symbol))
        if (auto *function = dyn_cast_or_null<llvm::Function>(value->getAliaseeObject()))
          function->addFnAttr(attribute);
    return llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

  StringRef attribute;
  llvm::StringSet<> symbols;
};

bool isUserFunction(const NamedDecl *declaration) {
  const auto *function = dyn_cast<FunctionDecl>(declaration);
  const SourceManager &sources = declaration->getASTContext().getSourceManager();
  return function && function->isExternC() && function->getBuiltinID() == 0 &&
         llvm::none_of(function->redecls(), [&](const FunctionDecl *redeclaration) {
           return sources.isInSystemHeader(redeclaration->getLocation());
         });
}

} // namespace

void markFunctions(CompilerInstance &compiler, StringRef attribute, llvm::StringSet<> symbols) {
  if (symbols.empty())
    return;
  const FunctionAttributePass pass{{}, attribute, std::move(symbols)};
  auto &callbacks = compiler.getCodeGenOpts().PassBuilderCallbacks;
  callbacks.insert(callbacks.begin(), [pass](llvm::PassBuilder &builder) {
    builder.registerPipelineStartEPCallback(
        [pass](llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
          passes.addPass(FunctionAttributePass(pass));
        });
  });
}

void markUserFunctions(CompilerInstance &compiler) {
  ASTContext &context = compiler.getASTContext();
  // The identifiers are collected first, because a lookup in a precompiled header may add more.
  SmallVector<const IdentifierInfo *> candidates;
  for (const auto &entry : context.Idents)
    if (!entry.getKey().starts_with("_") && isMathFunctionName(entry.getKey()))
      candidates.push_back(entry.getValue());

  llvm::StringSet<> symbols;
  for (const IdentifierInfo *name : candidates)
    if (llvm::any_of(context.getTranslationUnitDecl()->lookup(name), isUserFunction) ||
        llvm::any_of(context.getExternCContextDecl()->lookup(name), isUserFunction))
      symbols.insert(name->getName());
  markFunctions(compiler, userFunctionAttribute, std::move(symbols));
}

} // namespace loopgrid
