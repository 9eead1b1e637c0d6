// The pragma handlers: one pair for preprocessing alone, and one for parsing.
#include "frontend/openacc/PragmaHandlers.h"

#include "frontend/openacc/ConstexprDirectives.h"
#include "frontend/openacc/PragmaTranslation.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopgrid {
namespace {

/// Returns the pragma's macro-expanded tokens, starting at its name, `token`.
std::vector<Token> readPragma(Preprocessor &preprocessor, Token token) {
  std::vector<Token> tokens;
  for (; !token.isOneOf(tok::eod, tok::eof); preprocessor.Lex(token))
    tokens.push_back(token);
  return tokens;
}

Token createToken(tok::TokenKind kind, SourceLocation location = {}) {
  Token token;
  token.startToken();
  token.setKind(kind);
  if (token.isAnnotation())
    token.setAnnotationRange(location);
  return token;
}

void enterTokens(Preprocessor &preprocessor, ArrayRef<Token> tokens, bool expandsMacros = false) {
  preprocessor.EnterTokenStream(tokens.copy(preprocessor.getPreprocessorAllocator()),
                                /*DisableMacroExpansion=*/!expandsMacros, /*IsReinject=*/false);
}

/// Clang would print the pragma with its macros unexpanded, but preprocessed output lacks their
/// definitions. A handler cannot print, so this one injects the expanded line as a single token.
class PragmaPrinter : public PragmaHandler {
public:
  using PragmaHandler::PragmaHandler;

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer introducer, Token &name) override {
    std::string text = "#pragma";
    if (introducer.Kind != PIK_HashPragma) {
      const unsigned line = preprocessor.getSourceManager().getPresumedLineNumber(introducer.Loc);
      text = "\n#line " + std::to_string(line) + "\n" + text;
    }
    for (const Token &token : readPragma(preprocessor, name))
      if (!token.isAnnotation())
        text += " " + preprocessor.getSpelling(token);
    Token printed = createToken(tok::unknown);
    printed.setFlag(Token::StartOfLine);
    preprocessor.CreateString(text + "\n", printed, introducer.Loc, introducer.Loc);
    // `eod` restores the line number of the next token. As the last token it would be skipped.
    enterTokens(preprocessor, {printed, createToken(tok::eod),
                               createToken(tok::annot_pragma_openacc_end, introducer.Loc)});
  }
};

struct AccPragmaPrinter final : PragmaPrinter {
  AccPragmaPrinter() : PragmaPrinter("acc") {}
};

struct LoopgridPragmaPrinter final : PragmaPrinter {
  LoopgridPragmaPrinter() : PragmaPrinter("loopgrid") {}
};

// Under -E these are the only part of the plugin that runs.
// NOLINTBEGIN(bugprone-throwing-static-initialization)
const PragmaHandlerRegistry::Add<AccPragmaPrinter> accPrinter("acc", "");
const PragmaHandlerRegistry::Add<LoopgridPragmaPrinter> loopgridPrinter("loopgrid", "");
// NOLINTEND(bugprone-throwing-static-initialization)

/// The state that the handlers of both pragmas share.
struct ParserState {
  CompilerInstance &compiler;
  PragmaFilter onPragma;
  /// True while one handler reads its directive's statement, which may hold more pragmas.
  bool isReadingStatement = false;
  /// The directive that `deferConstexprDirective` has saved for the next call of a handler.
  std::vector<Token> deferredDirective;
};

class TranslatingHandler final : public PragmaHandler {
public:
  TranslatingHandler(StringRef name, ParserState &state) : PragmaHandler(name), state(state) {}

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer introducer, Token &name) override {
    const std::vector<Token> original = readPragma(preprocessor, name);
    if (!state.deferredDirective.empty()) {
      const llvm::SaveAndRestore reading(state.isReadingStatement, true);
      return enterTokens(preprocessor,
                         guardConstantEvaluation(state.compiler.getSema(),
                                                 std::exchange(state.deferredDirective, {})));
    }
    if (state.onPragma(original))
      return;
    Sema *sema = state.compiler.hasSema() ? &state.compiler.getSema() : nullptr;
    std::optional<std::vector<Token>> tokens = translatePragma(preprocessor, sema, original);
    if (!tokens)
      return;
    const IdentifierInfo *directive =
        tokens->empty() ? nullptr : tokens->front().getIdentifierInfo();
    const bool isDeclaration =
        directive && (directive->isStr("declare") || directive->isStr("routine"));
    tokens->insert(tokens->begin(), createToken(tok::annot_pragma_openacc, introducer.Loc));
    tokens->push_back(createToken(tok::annot_pragma_openacc_end, original.back().getLocation()));
    if (sema && !isDeclaration && !state.isReadingStatement && isInConstexprFunction(*sema))
      deferConstexprDirective(preprocessor, std::move(*tokens));
    else
      enterTokens(preprocessor, *tokens);
  }

private:
  /// Reading a statement may reach the end of the file, which destroys the lexer that called the
  /// handler of a `#pragma`. The handler of a `_Pragma` has no such caller, so one is injected.
  void deferConstexprDirective(Preprocessor &preprocessor, std::vector<Token> directive) {
    const SourceLocation location = directive.front().getLocation();
    state.deferredDirective = std::move(directive);
    Token text = createToken(tok::string_literal);
    preprocessor.CreateString(R"("loopgrid")", text, location, location);
    std::vector<Token> tokens;
    appendTokens(preprocessor, "_Pragma (", location, tokens);
    tokens.push_back(text);
    appendTokens(preprocessor, ")", location, tokens);
    enterTokens(preprocessor, tokens, /*expandsMacros=*/true);
  }

  ParserState &state;
};

/// Replaces Clang's handlers. `RemovePragmaHandler` matches by name only, and destroys nothing.
class HandlerInstaller final : public PPCallbacks {
public:
  HandlerInstaller(CompilerInstance &compiler, const PragmaFilter &onPragma)
      : preprocessor(compiler.getPreprocessor()), state{compiler, onPragma, false, {}},
        acc(std::make_unique<TranslatingHandler>("acc", state)) {
    auto loopgrid = std::make_unique<TranslatingHandler>("loopgrid", state);
    preprocessor.RemovePragmaHandler(loopgrid.get());
    preprocessor.AddPragmaHandler(loopgrid.release());
    preprocessor.RemovePragmaHandler(acc.get());
  }

  /// The parser adds its own `acc` handler before the first pragma. Its destructor removes `acc`.
  void PragmaDirective(SourceLocation /*location*/, PragmaIntroducerKind /*kind*/) override {
    if (std::exchange(isInstalled, true))
      return;
    preprocessor.RemovePragmaHandler(acc.get());
    preprocessor.AddPragmaHandler(acc.get());
  }

private:
  Preprocessor &preprocessor;
  ParserState state;
  std::unique_ptr<TranslatingHandler> acc;
  bool isInstalled = false;
};

} // namespace

void installPragmaHandlers(CompilerInstance &compiler, const PragmaFilter &onPragma) {
  compiler.getPreprocessor().addPPCallbacks(std::make_unique<HandlerInstaller>(compiler, onPragma));
}

} // namespace loopgrid
