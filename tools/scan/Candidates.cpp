#include "Candidates.h"

#include "frontend/common/ASTUtils.h"
#include "frontend/openacc/Checks.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenACC.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenACC.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/xxhash.h>

using namespace clang;

namespace loopgrid::scan {
namespace {

/// Records the token after each OpenMP directive. The parser ignores the directives themselves.
class OpenMpTracker final : public PPCallbacks {
public:
  explicit OpenMpTracker(Preprocessor &preprocessor) : preprocessor(preprocessor) {
    preprocessor.setTokenWatcher([this](const Token &token) {
      if (isPending)
        nextTokens.insert(token.getLocation());
      isPending &= token.isAnnotation();
    });
  }

  void PragmaDirective(SourceLocation /*location*/, PragmaIntroducerKind /*kind*/) override {
    if (const auto *lexer = static_cast<const Lexer *>(preprocessor.getCurrentLexer()))
      isPending |= lexer->getBuffer()
                       .drop_front(lexer->getBufferLocation() - lexer->getBuffer().data())
                       .ltrim()
                       .starts_with("omp");
  }

  llvm::DenseSet<SourceLocation> nextTokens;

private:
  Preprocessor &preprocessor;
  bool isPending = false;
};

/// Returns `statement` without its attributes if it is a loop other than `do ... while (0)`.
Stmt *getLoop(Stmt *statement, const ASTContext &context) {
  while (auto *attributed = dyn_cast<AttributedStmt>(statement))
    statement = attributed->getSubStmt();
  bool repeats = true;
  if (const auto *loop = dyn_cast<DoStmt>(statement))
    return loop->getCond()->EvaluateAsBooleanCondition(repeats, context) && !repeats ? nullptr
                                                                                     : statement;
  return isa<ForStmt, CXXForRangeStmt, WhileStmt>(statement) ? statement : nullptr;
}

bool containsDirective(Stmt &loop) {
  return containsNode(&loop, [](Stmt &node) {
    const auto *declarations = dyn_cast<DeclStmt>(&node);
    return isa<OpenACCConstructStmt>(node) ||
           (declarations && isa<OpenACCConstructDecl>(*declarations->decl_begin()));
  });
}

/// Inserts a `#pragma` line if the loop at `offset` starts a line, and otherwise a `_Pragma`.
Insertion createInsertion(StringRef text, size_t offset) {
  const StringRef before = text.take_front(offset).rtrim(" \t");
  const StringRef newline = before.ends_with("\r\n") ? "\r\n" : "\n";
  StringRef previous = before;
  if (previous.consume_back(newline) && !previous.rtrim(" \t").ends_with("\\"))
    return {before.size(), ("#pragma loopgrid" + newline).str()};
  return {offset, "_Pragma(\"loopgrid\") "};
}

class CandidateFinder {
public:
  CandidateFinder(Preprocessor &preprocessor, bool usesOpenMp, FileFilter shouldScan,
                  SourceLoops &loops, Findings &findings)
      : sources(preprocessor.getSourceManager()), language(preprocessor.getLangOpts()),
        usesOpenMp(usesOpenMp), shouldScan(std::move(shouldScan)), loops(loops),
        findings(findings) {
    auto tracker = std::make_unique<OpenMpTracker>(preprocessor);
    afterOpenMp = &tracker->nextTokens;
    preprocessor.addPPCallbacks(std::move(tracker));
  }

  CandidateLoops selectLoops(FunctionDecl &definition) {
    if (sources.isInSystemHeader(sources.getExpansionLoc(definition.getLocation())) ||
        !visited.insert(&definition).second || definition.isImplicit() ||
        isa<CoroutineBodyStmt>(definition.getBody()))
      return {};
    function = &definition;
    isDeviceCode = definition.hasAttr<OpenACCRoutineAnnotAttr>() ||
                   definition.hasAttr<OpenACCRoutineDeclAttr>();
    candidates.clear();
    visitNode(definition.getBody(), {});
    return isDeviceCode ? CandidateLoops() : candidates;
  }

private:
  struct LoopContext {
    bool inCandidate = false, inOpenMp = false;
  };
  struct File {
    std::string path; ///< empty if it is not to be scanned
    uint64_t hash = 0;
  };

  void visitNode(Stmt *node, LoopContext enclosing) {
    if (!node || isa<LambdaExpr>(node))
      return;
    if (const auto *construct = dyn_cast<OpenACCConstructStmt>(node)) {
      isDeviceCode |= isa<OpenACCLoopConstruct>(construct);
      if (!isa<OpenACCDataConstruct>(construct) ||
          getOriginalSpelling(function->getASTContext(), construct->getDirectiveLoc()) ==
              "loopgrid")
        return;
    }
    Stmt *loop = getLoop(node, function->getASTContext());
    if (!isa<Expr>(node))
      enclosing.inOpenMp |= afterOpenMp->contains((loop ? loop : node)->getBeginLoc());
    if (loop && (enclosing.inCandidate || !containsDirective(*loop)))
      enclosing.inCandidate |= addCandidate(*node, *loop, enclosing);
    for (Stmt *child : (loop ? loop : node)->children())
      visitNode(child, enclosing);
  }

  /// Returns true if `loop` is a candidate, or is nested in one.
  bool addCandidate(Stmt &statement, Stmt &loop, LoopContext enclosing) {
    const std::optional<SourceLoop> found = locateLoop(statement, loop, enclosing);
    if (!found)
      return false;
    if (const char *reason = getRejectionReason(statement)) {
      findings.addFinding(found->position, {.detail = reason});
      return false;
    }
    for (const SourceLocation location : {loop.getBeginLoc(), statement.getBeginLoc()})
      for (const SourceLocation fileLocation :
           {sources.getExpansionLoc(location), sources.getFileLoc(location)}) {
        const PresumedLoc presumed = sources.getPresumedLoc(fileLocation);
        loops.try_emplace(
            getDebugKey(presumed.getFilename(), presumed.getLine(), presumed.getColumn()), *found);
      }
    if (!enclosing.inCandidate)
      candidates.push_back(&statement);
    return true;
  }

  const char *getRejectionReason(Stmt &statement) const {
    if (function->isConstexpr() && !isLambdaCallOperator(function))
      return "its function is constexpr";
    return findJumpsInto(*function, statement).empty() ? nullptr
                                                       : "a 'goto' or 'case' jumps into it";
  }

  std::optional<SourceLoop> locateLoop(Stmt &statement, Stmt &loop, LoopContext enclosing) {
    const auto [id, offset] = sources.getDecomposedExpansionLoc(loop.getBeginLoc());
    const File &file = getFile(id);
    if (file.path.empty())
      return std::nullopt;
    SourceLoop found{
        {file.path, sources.getLineNumber(id, offset), sources.getColumnNumber(id, offset)}, {}};
    SourceLocation start = statement.getBeginLoc();
    if (usesOpenMp && enclosing.inOpenMp) {
      found.insertion.error = "first remove its OpenMP directive, or -fopenmp";
    } else if ((start.isMacroID() &&
                !Lexer::isAtStartOfMacroExpansion(start, sources, language, &start)) ||
               sources.getFileID(start) != id) {
      found.insertion.error = "the insertion point is inside a macro";
    } else {
      found.insertion = createInsertion(sources.getBufferData(id), sources.getFileOffset(start));
      found.insertion.fileHash = file.hash;
    }
    return found;
  }

  const File &getFile(FileID id) {
    const auto [entry, isNew] = files.try_emplace(id);
    const OptionalFileEntryRef file = sources.getFileEntryRefForID(id);
    if (isNew && file)
      if (const StringRef path = sources.getFileManager().getCanonicalName(*file); shouldScan(path))
        entry->second = {path.str(), llvm::xxh3_64bits(sources.getBufferData(id))};
    return entry->second;
  }

  const SourceManager &sources;
  const LangOptions &language;
  const bool usesOpenMp;
  const FileFilter shouldScan;
  SourceLoops &loops;
  Findings &findings;
  const llvm::DenseSet<SourceLocation> *afterOpenMp;
  std::map<FileID, File> files;
  llvm::DenseSet<const FunctionDecl *> visited;

  FunctionDecl *function = nullptr;
  bool isDeviceCode = false; ///< `function` is meant to be called from a compute construct
  CandidateLoops candidates;
};

} // namespace

CandidateSelector createCandidateSelector(Preprocessor &preprocessor, bool usesOpenMp,
                                          FileFilter shouldScan, SourceLoops &loops,
                                          Findings &findings) {
  return [finder = std::make_shared<CandidateFinder>(preprocessor, usesOpenMp,
                                                     std::move(shouldScan), loops, findings)](
             FunctionDecl &function) { return finder->selectLoops(function); };
}

} // namespace loopgrid::scan
