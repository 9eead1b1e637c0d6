#include "frontend/openacc/ConstexprDirectives.h"

#include "frontend/openacc/PragmaTranslation.h"

#include <clang/AST/DeclFriend.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace loopgrid {
namespace {

/// The constexpr function whose body is being read, or null.
const FunctionDecl *findConstexprFunction(const Sema &sema) {
  for (const DeclContext *scope = sema.CurContext; scope; scope = scope->getLexicalParent()) {
    const auto *function = dyn_cast<FunctionDecl>(scope);
    // The body of a member is cached directly after its declaration, and parsed later.
    if (const auto *record = dyn_cast<CXXRecordDecl>(scope); record && record->isBeingDefined())
      for (const Decl *member : record->decls()) {
        if (const auto *friendDecl = dyn_cast<FriendDecl>(member))
          member = friendDecl->getFriendDecl();
        if (member && !member->isImplicit())
          function = member->getAsFunction();
      }
    if (function && function->isConstexpr())
      return function;
  }
  return nullptr;
}

/// Finds the end of a statement from its tokens. After a syntax error it stops early, and the
/// parser reports the error.
class StatementReader {
public:
  StatementReader(Preprocessor &preprocessor, ArrayRef<Token> initialTokens)
      : preprocessor(preprocessor), tokens(initialTokens.begin(), initialTokens.end()) {}

  /// Returns the next statement, and appends its tokens without pragmas to `serialTokens`.
  std::vector<Token> takeStatement(std::vector<Token> &serialTokens) {
    const auto begin = static_cast<ptrdiff_t>(position);
    skipStatement();
    std::vector<Token> statement(tokens.begin() + begin,
                                 tokens.begin() + static_cast<ptrdiff_t>(position));
    bool isInDirective = false;
    for (const Token &token : statement) {
      isInDirective |= token.isOneOf(tok::annot_pragma_openacc, tok::annot_pragma_openmp);
      if (!isInDirective && !tok::isPragmaAnnotation(token.getKind()))
        serialTokens.push_back(token);
      isInDirective &= !token.isOneOf(tok::annot_pragma_openacc_end, tok::annot_pragma_openmp_end);
    }
    return statement;
  }

  [[nodiscard]] ArrayRef<Token> getLookahead() const {
    return ArrayRef(tokens).drop_front(position);
  }

private:
  Token peekToken(size_t distance = 0) {
    while (tokens.size() <= position + distance && tokens.back().isNot(tok::eof)) {
      Token token;
      preprocessor.Lex(token);
      tokens.push_back(token);
    }
    return tokens[std::min(position + distance, tokens.size() - 1)];
  }

  bool consumeToken(tok::TokenKind kind) {
    const bool matches = peekToken().is(kind);
    position += matches ? 1 : 0;
    return matches;
  }

  /// Skips one token, or a whole group if that token is an opening bracket.
  void skipGroup() {
    for (int depth = 0; peekToken().isNot(tok::eof);) {
      depth += getNestingChange(tokens[position++]);
      if (depth <= 0)
        return;
    }
  }

  void skipThrough(tok::TokenKind terminator) {
    while (!consumeToken(terminator) && !peekToken().isOneOf(tok::r_brace, tok::eof))
      skipGroup();
  }

  void skipIfStatement() {
    consumeToken(tok::kw_constexpr);
    consumeToken(tok::exclaim);
    skipGroup();
    skipStatement();
    if (consumeToken(tok::kw_else))
      skipStatement();
  }

  void skipStatement() {
    if (consumeToken(tok::annot_pragma_openacc)) {
      const bool hasStatement = hasAssociatedStatement(peekToken());
      skipThrough(tok::annot_pragma_openacc_end);
      if (hasStatement)
        skipStatement();
    } else if (consumeToken(tok::annot_pragma_openmp)) {
      skipThrough(tok::annot_pragma_openmp_end);
      skipStatement();
    } else if (peekToken().is(tok::l_brace)) {
      skipGroup();
    } else if (consumeToken(tok::kw_for) || consumeToken(tok::kw_while) ||
               consumeToken(tok::kw_switch) || tok::isPragmaAnnotation(peekToken().getKind()) ||
               (peekToken().is(tok::l_square) && peekToken(1).is(tok::l_square))) {
      skipGroup();
      skipStatement();
    } else if (consumeToken(tok::kw_if)) {
      skipIfStatement();
    } else if (consumeToken(tok::kw_do)) {
      skipStatement();
      skipThrough(tok::semi);
    } else if (consumeToken(tok::kw_try)) {
      for (skipGroup(); consumeToken(tok::kw_catch); skipGroup())
        skipGroup();
    } else {
      skipThrough(tok::semi);
    }
  }

  static bool hasAssociatedStatement(const Token &name) {
    return name.is(tok::identifier) &&
           llvm::is_contained({"parallel", "serial", "kernels", "loop", "data", "atomic"},
                              name.getIdentifierInfo()->getName());
  }

  Preprocessor &preprocessor;
  std::vector<Token> tokens;
  size_t position = 0;
};

} // namespace

bool isInConstexprFunction(const Sema &sema) { return findConstexprFunction(sema) != nullptr; }

std::vector<Token> guardConstantEvaluation(Sema &sema, ArrayRef<Token> directive) {
  Preprocessor &preprocessor = sema.getPreprocessor();
  StatementReader reader(preprocessor, directive);
  std::vector<Token> output;
  // The search for an `else` may have read the start of the next directive.
  while (!reader.getLookahead().empty() && reader.getLookahead()[0].is(tok::annot_pragma_openacc)) {
    const SourceLocation location = reader.getLookahead()[0].getLocation();
    std::vector<Token> serialTokens;
    const std::vector<Token> statement = reader.takeStatement(serialTokens);
    if (findConstexprFunction(sema)->isConsteval()) {
      appendTokens(preprocessor, "{", location, output);
      llvm::append_range(output, serialTokens);
      appendTokens(preprocessor, "}", location, output);
      continue;
    }
    appendTokens(preprocessor, "{ if ( __builtin_is_constant_evaluated ( ) ) {", location, output);
    llvm::append_range(output, serialTokens);
    appendTokens(preprocessor, "} else __extension__ ( {", location, output);
    llvm::append_range(output, statement);
    appendTokens(preprocessor, "} ) ; }", location, output);
  }
  llvm::append_range(output, reader.getLookahead());
  return output;
}

} // namespace loopgrid
