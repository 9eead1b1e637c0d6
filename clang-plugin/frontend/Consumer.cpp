// Rewrites the directives of each function before Clang generates its IR.
#include "frontend/Consumer.h"

#include "frontend/common/FunctionAttributes.h"
#include "frontend/common/LazyLocations.h"
#include "frontend/openacc/PragmaHandlers.h"
#include "frontend/openacc/Rewriter.h"
#include "frontend/openacc/Routines.h"
#include "support/Attributes.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclOpenACC.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace loopgrid {
namespace {

class DirectiveConsumer final : public ASTConsumer, private DynamicRecursiveASTVisitor {
public:
  DirectiveConsumer(CompilerInstance &compiler, bool ownsLocations,
                    CandidateSelector selectCandidates)
      : compiler(compiler), selectCandidates(std::move(selectCandidates)) {
    installPragmaHandlers(compiler, [this](ArrayRef<Token> pragma) {
      hasPragma = true;
      locations.restoreLocations();
      return this->compiler.hasSema() && markOverloads(this->compiler.getSema(), pragma);
    });
    // A textual search for pragmas preserves the locations of the functions above the first one.
    const SourceManager &sources = compiler.getSourceManager();
    const StringRef text = sources.getBufferDataOrNone(sources.getMainFileID()).value_or("");
    const LangOptions &language = compiler.getLangOpts();
    defersLocations = ownsLocations && !language.CompilingPCH && !language.isCompilingModule() &&
                      !text.contains("pragma acc") && !text.contains("pragma loopgrid");
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *declaration : group)
      rewriteDecl(declaration);
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl *function) override { rewriteDecl(function); }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override { rewriteDecl(variable); }

  void HandleTagDeclDefinition(TagDecl *type) override {
    if (auto *record = dyn_cast<CXXRecordDecl>(type);
        record && record->hasInClassInitializer() && mayContainDirectives())
      llvm::append_range(fields, record->fields());
  }

  void HandleTranslationUnit(ASTContext & /*context*/) override {
    // Either loop may deserialize more of a precompiled header, which appends to its container.
    for (FieldDecl *field : std::exchange(fields, {}))
      rewriteDecl(field);
    llvm::StringSet<> routines;
    if (!compiler.getDiagnostics().hasErrorOccurred())
      for (const FunctionDecl *function : std::exchange(functions, {}))
        addRoutineSymbols(*function, routines);
    markFunctions(compiler, routineAttribute, std::move(routines));
    if (!mayContainDirectives())
      return;
    markUserFunctions(compiler);
    // -save-temps defers the LLVM passes to a later invocation on bitcode, which runs no plugin.
    CodeGenOptions &codeGen = compiler.getCodeGenOpts();
    if (!codeGen.SaveTempsFilePrefix.empty())
      codeGen.DisableLLVMPasses = false;
  }

private:
  /// The pragmas of a precompiled header were parsed by an earlier invocation.
  [[nodiscard]] bool mayContainDirectives() const {
    return hasPragma || selectCandidates || compiler.getASTContext().getExternalSource() != nullptr;
  }

  void rewriteDecl(Decl *declaration) {
    if (defersLocations && !mayContainDirectives())
      locations.disableLocations(*declaration);
    // After an error from Clang the AST may contain null nodes, and no code is generated.
    const DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
    if (!mayContainDirectives() || diagnostics.getNumErrors() != lastErrorCount)
      return;
    // Lifetime markers tell the IR stages which arrays are private to an iteration. At -O0 only
    // this option enables them, and it has no other effect without its sanitizer.
    if (!compiler.getLangOpts().Sanitize.has(SanitizerKind::Address))
      compiler.getCodeGenOpts().SanitizeAddressUseAfterScope = true;
    // `TraverseDecl` would skip an instantiation of a variable template.
    if (auto *variable = dyn_cast<VarDecl>(declaration))
      TraverseStmt(variable->getInit());
    else
      TraverseDecl(declaration);
    lastErrorCount = diagnostics.getNumErrors();
  }

  bool VisitFunctionDecl(FunctionDecl *function) override {
    if (function->doesThisDeclarationHaveABody() && !function->isDependentContext())
      rewriteDirectives(*function,
                        selectCandidates ? selectCandidates(*function) : CandidateLoops());
    return recordFunction(function);
  }

  bool VisitDeclRefExpr(DeclRefExpr *reference) override {
    return recordFunction(reference->getDecl());
  }
  bool VisitMemberExpr(MemberExpr *member) override {
    return recordFunction(member->getMemberDecl());
  }
  bool VisitCXXConstructExpr(CXXConstructExpr *call) override {
    return recordFunction(call->getConstructor());
  }

  bool recordFunction(const Decl *declaration) {
    if (const auto *function = dyn_cast<FunctionDecl>(declaration))
      functions.insert(function->getCanonicalDecl());
    return true;
  }

  bool VisitLambdaExpr(LambdaExpr *lambda) override {
    return VisitFunctionDecl(lambda->getCallOperator());
  }

  bool VisitOpenACCDeclareDecl(OpenACCDeclareDecl *declare) override {
    if (!declare->getDeclContext()->isDependentContext())
      compiler.getASTConsumer().HandleTopLevelDecl(
          DeclGroupRef(createDeclareInitializer(*declare)));
    return true;
  }

  bool VisitOpenACCRoutineDecl(OpenACCRoutineDecl *routine) override {
    if (!routine->getDeclContext()->isFunctionOrMethod())
      attachRoutine(*routine);
    return TraverseStmt(routine->getFunctionReference());
  }

  CompilerInstance &compiler;
  CandidateSelector selectCandidates;
  /// The functions referenced so far. A later `routine` directive may name any of them.
  llvm::DenseSet<const FunctionDecl *> functions;
  /// Default member initializers may contain lambdas, which Clang instantiates without notifying
  /// its consumers.
  std::vector<FieldDecl *> fields;
  LazyLocations locations;
  bool defersLocations = false;
  bool hasPragma = false;
  unsigned lastErrorCount = 0;
};

void enableOpenAcc(CompilerInstance &compiler) {
  compiler.getLangOpts().OpenACC = true;
  // An `ASTContext` created without that option lacks the array section type.
  compiler.createASTContext();
  Preprocessor &preprocessor = compiler.getPreprocessor();
  preprocessor.setPredefines(preprocessor.getPredefines() +
                             "#ifndef _OPENACC\n#define _OPENACC " LOOPGRID_OPENACC "\n#endif\n");
  // These warnings concern features that Loopgrid supports.
  for (const unsigned warning :
       {diag::warn_acc_deprecated_alias_name, diag::ext_acc_array_section_use_device_declare,
        diag::warn_acc_var_referenced_non_const_array})
    compiler.getDiagnostics().setSeverity(warning, diag::Severity::Ignored, {});
}

} // namespace

std::unique_ptr<ASTConsumer> createConsumer(CompilerInstance &compiler, bool ownsLocations,
                                            CandidateSelector selectCandidates) {
  enableOpenAcc(compiler);
  return std::make_unique<DirectiveConsumer>(compiler, ownsLocations, std::move(selectCandidates));
}

} // namespace loopgrid
