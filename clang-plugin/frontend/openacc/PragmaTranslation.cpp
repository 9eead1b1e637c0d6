// Splits a pragma into its directive and clauses, and substitutes those that Clang would reject.
#include "frontend/openacc/PragmaTranslation.h"

#include "frontend/common/Diagnostics.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace loopgrid {
namespace {

/// A directive's or clause's name, and its arguments with their parentheses, if it has any.
struct PragmaItem {
  Token name;
  ArrayRef<Token> arguments;

  [[nodiscard]] StringRef getName() const { return name.getIdentifierInfo()->getName(); }
  [[nodiscard]] bool isOneOf(std::initializer_list<StringRef> names) const {
    return llvm::is_contained(names, getName());
  }
};

/// The length of the parenthesized group that starts `tokens`, or 0 if it is unterminated.
size_t getGroupLength(ArrayRef<Token> tokens) {
  int depth = 0;
  for (const auto [index, token] : llvm::enumerate(tokens)) {
    depth += getNestingChange(token);
    if (depth == 0)
      return token.is(tok::r_paren) ? index + 1 : 0;
  }
  return 0;
}

/// Whether `tokens` start with a range, `[LOWER:LENGTH]`, that no other follows.
bool isLastRange(ArrayRef<Token> tokens) {
  int depth = 0, colons = 0;
  for (const Token &token : tokens) {
    if (depth == 0 && &token != tokens.data())
      return colons > 0 && token.isOneOf(tok::comma, tok::r_paren);
    depth += getNestingChange(token);
    if (depth == 1)
      colons += int{token.is(tok::colon)} - int{token.is(tok::question)};
  }
  return false;
}

bool isDataClause(StringRef name) {
  if (name.consume_front("present_or_") || name.starts_with("pc"))
    name.consume_front("p");
  return llvm::is_contained(
      {"copy", "copyin", "copyout", "create", "present", "no_create", "deviceptr", "attach"}, name);
}

bool isLoopgridClause(const PragmaItem &item) {
  return isDataClause(item.getName()) || item.isOneOf({"default", "private", "reduction", "if",
                                                       "async", "wait", "blocks", "threads"});
}

bool isParallelismClause(const PragmaItem &item) {
  return item.isOneOf({"seq", "auto", "independent"});
}

class PragmaTranslator {
public:
  PragmaTranslator(Preprocessor &preprocessor, Sema *sema)
      : preprocessor(preprocessor), sema(sema) {}

  std::optional<std::vector<Token>> translateTokens(ArrayRef<Token> pragma) {
    splitIntoItems(pragma);
    if (failed)
      return std::nullopt;
    const ArrayRef<PragmaItem> operands = ArrayRef(items).drop_front();
    if (items[0].getName() == "loopgrid")
      translateLoopgrid(items[0], operands);
    else if (operands.empty() || !items[0].arguments.empty())
      reportSyntaxError(items[0].name, "expected an OpenACC directive");
    else
      translateOpenAcc(operands[0], operands.drop_front());
    if (!failed && !hasItem({"declare"}))
      wrapBindings();
    wrapComputedPointers();
    return failed || output.empty() ? std::nullopt : std::optional(std::move(output));
  }

private:
  void reportSyntaxError(const Token &anchor, const Twine &message) {
    reportError(preprocessor.getDiagnostics(), anchor.getLocation(), message);
    failed = true;
  }

  void splitIntoItems(ArrayRef<Token> tokens) {
    if (const auto *nested = llvm::find_if(tokens, std::mem_fn(&Token::isAnnotation));
        nested != tokens.end())
      return reportSyntaxError(*nested, "a pragma cannot appear inside another");
    while (!tokens.empty() && !failed) {
      PragmaItem item{tokens.consume_front(), {}};
      if (item.name.is(tok::comma))
        continue;
      if (!item.name.getIdentifierInfo())
        return reportSyntaxError(item.name, "expected the name of a directive or clause");
      if (!tokens.empty() && tokens[0].is(tok::l_paren)) {
        item.arguments = tokens.take_front(getGroupLength(tokens));
        if (item.arguments.empty())
          return reportSyntaxError(tokens[0],
                                   "the arguments of '" + item.getName() + "' have no closing ')'");
        tokens = tokens.drop_front(item.arguments.size());
      }
      items.push_back(item);
    }
  }

  [[nodiscard]] bool hasItem(std::initializer_list<StringRef> names) const {
    return llvm::any_of(items, [&](const PragmaItem &item) { return item.isOneOf(names); });
  }

  void emitTokens(StringRef text, const Token &anchor) {
    appendTokens(preprocessor, text, anchor.getLocation(), output);
  }

  /// The parser may not have popped a scope that has ended, so shadowed declarations count too. A
  /// body that is cached for late parsing has no declarations yet, so any identifier may be a
  /// binding.
  [[nodiscard]] bool mayBeBinding(const Token &token) const {
    return sema && token.is(tok::identifier) &&
           (isa<CXXRecordDecl>(sema->CurContext) ||
            llvm::any_of(sema->IdResolver.decls(token.getIdentifierInfo()),
                         llvm::IsaPred<BindingDecl>));
  }

  [[nodiscard]] bool takesVariables(StringRef clause) const {
    return isDataClause(clause) || (clause == "self" && hasItem({"update"})) ||
           llvm::is_contained({"private", "firstprivate", "delete", "detach", "host", "device"},
                              clause);
  }

  /// Clang accepts no structured binding in a variable list. `unwrapBinding` and
  /// `unwrapComputedPointer` undo these substitutions, whatever the identifier resolves to.
  void wrapBindings() {
    const std::vector<Token> tokens = std::exchange(output, {});
    bool isVariableList = false;
    int depth = 0;
    for (const auto [index, token] : llvm::enumerate(tokens)) {
      if (depth == 0 && token.getIdentifierInfo())
        isVariableList = takesVariables(token.getIdentifierInfo()->getName());
      const ArrayRef<Token> following = ArrayRef(tokens).drop_front(index + 1);
      const bool isBinding = depth == 1 && isVariableList &&
                             tokens[index - 1].isOneOf(tok::l_paren, tok::comma, tok::colon) &&
                             mayBeBinding(token);
      depth += getNestingChange(token);
      if (isBinding && following[0].isOneOf(tok::comma, tok::r_paren))
        emitAsMember("__builtin_addressof (", token, token);
      else if (isBinding && following[0].is(tok::l_square) && isLastRange(following))
        emitAsMember("(", token, following[0]);
      else
        output.push_back(token);
    }
  }

  /// Clang accepts a member of any expression where it requires a variable. `__NSConstantString` is
  /// the only struct that it predeclares in every language.
  void emitAsMember(StringRef opening, ArrayRef<Token> operand, const Token &memberAnchor) {
    emitTokens(("( ( const __NSConstantString * ) " + opening).str(), operand.front());
    llvm::append_range(output, operand);
    emitTokens(") ) -> str", memberAnchor);
  }

  void emitArguments(ArrayRef<Token> tokens) {
    for (const Token &token : tokens) {
      if (token.is(tok::r_square) && output.back().is(tok::colon)) {
        Token &length = output.emplace_back(token);
        length.setKind(tok::numeric_constant);
        length.setLiteralData("0");
        length.setLength(1);
      }
      output.push_back(token);
    }
  }

  /// Clang requires the base of a section to be a variable.
  void wrapComputedPointers() {
    const std::vector<Token> tokens = std::exchange(output, {});
    size_t variableStart = 0;
    int depth = 0;
    for (const auto [index, token] : llvm::enumerate(tokens)) {
      if (depth == 1 && token.is(tok::l_square) && output.back().is(tok::r_paren) &&
          isLastRange(ArrayRef(tokens).drop_front(index))) {
        const auto pointer = llvm::to_vector(ArrayRef(output).drop_front(variableStart));
        output.resize(variableStart);
        emitAsMember("(", pointer, token);
      }
      output.push_back(token);
      depth += getNestingChange(token);
      if (depth == 1 && token.isOneOf(tok::l_paren, tok::comma, tok::colon))
        variableStart = output.size();
    }
  }

  void emitItemAs(StringRef substitute, const PragmaItem &item) {
    emitTokens(substitute, item.name);
    emitArguments(item.arguments);
  }

  void emitItem(const PragmaItem &item) { emitItemAs(item.getName(), item); }

  void translateReduction(StringRef substitute, const PragmaItem &item) {
    const ArrayRef<Token> tokens = item.arguments;
    if (tokens.size() < 4 || tokens[2].isNot(tok::colon) ||
        !parseReductionOperator(preprocessor.getSpelling(tokens[1])))
      return reportSyntaxError(
          item.name, "expected 'reduction(OPERATOR: VARIABLES)' with one of the operators "
                     "+ * min max & | ^ && ||");
    emitTokens(substitute, item.name);
    emitTokens("(", tokens[1]);
    emitArguments(tokens.drop_front(3));
  }

  void translateTile(const PragmaItem &item) {
    emitTokens("tile ( *", item.name);
    int depth = 0;
    for (const Token &token : item.arguments) {
      depth += getNestingChange(token);
      if (depth == 1 && token.is(tok::comma))
        emitTokens(", *", token);
    }
    emitTokens(")", item.arguments.back());
  }

  void translateLoopgrid(const PragmaItem &pragma, ArrayRef<PragmaItem> clauses) {
    const bool explicitMapping = hasItem({"blocks", "threads"});
    if (!pragma.arguments.empty())
      return reportSyntaxError(pragma.arguments[0], "expected a clause after '#pragma loopgrid'");
    if (explicitMapping && !(hasItem({"blocks"}) && hasItem({"threads"})))
      return reportSyntaxError(pragma.name, "'blocks' and 'threads' must be given together");
    // Unlike a compute construct, `data` may be exited by `break`, `return` and `throw`.
    emitTokens(explicitMapping ? "parallel" : "data", pragma.name);
    if (!hasItem({"default"}))
      emitTokens("default ( none )", pragma.name);
    for (const PragmaItem &clause : clauses) {
      if (!isLoopgridClause(clause))
        return reportSyntaxError(clause.name, "'" + clause.getName() +
                                                  "' is not a clause of '#pragma loopgrid'");
      if (clause.isOneOf({"blocks", "threads"}))
        emitItemAs(clause.getName() == "blocks" ? "num_workers" : "vector_length", clause);
      else if (clause.getName() == "reduction")
        translateReduction("present", clause);
      else
        emitItemAs(clause.getName() == "private" ? "present" : clause.getName(), clause);
    }
  }

  void translateComputeOrLoop(ArrayRef<PragmaItem> pragma) {
    const bool isLoop = hasItem({"loop"});
    const StringRef privateClause = isLoop || !hasItem({"kernels"}) ? "private" : "present";
    std::vector<PragmaItem> loopClauses;
    bool isDeviceSpecific = false;
    for (const PragmaItem &item : pragma) {
      isDeviceSpecific |= item.isOneOf({"device_type", "dtype"});
      if (isLoop && (isParallelismClause(item) || item.isOneOf({"gang", "worker", "vector"}))) {
        checkLoopClause(item, isDeviceSpecific ? ArrayRef<PragmaItem>() : ArrayRef(loopClauses));
        // One kernel is generated for all devices, so a device-specific `independent` is dropped.
        if (!isDeviceSpecific || item.getName() != "independent")
          loopClauses.push_back(item);
      } else if (item.getName() == "reduction") {
        translateReduction(privateClause, item);
      } else if (item.getName() == "tile" && item.arguments.size() > 2) {
        translateTile(item);
      } else {
        emitItemAs(item.getName() == "private" ? privateClause : item.getName(), item);
      }
      if (item.getName() == "loop")
        emitTokens("seq", item.name);
    }
    for (const PragmaItem &item : loopClauses)
      emitTokens("device_type ( * )", item.name);
  }

  void checkLoopClause(const PragmaItem &clause, ArrayRef<PragmaItem> previous) {
    if (isParallelismClause(clause) && !clause.arguments.empty())
      reportSyntaxError(clause.name, "'" + clause.getName() + "' takes no arguments");
    for (const PragmaItem &other : previous)
      if (other.getName() != clause.getName() &&
          ((isParallelismClause(other) && isParallelismClause(clause)) ||
           other.getName() == "seq" || clause.getName() == "seq"))
        return reportSyntaxError(clause.name, "a loop cannot be both '" + other.getName() +
                                                  "' and '" + clause.getName() + "'");
  }

  void translateHostData(const PragmaItem &directive, ArrayRef<PragmaItem> clauses) {
    if (!hasItem({"use_device"}))
      return reportSyntaxError(directive.name, "'host_data' needs a 'use_device' clause");
    emitItemAs("data", directive);
    for (const PragmaItem &clause : clauses) {
      if (clause.getName() == "if")
        emitItem(clause);
      else if (clause.getName() == "use_device")
        emitItemAs("present", clause);
      else if (clause.getName() == "if_present" && clause.arguments.empty())
        emitItemAs("wait", clause);
      else
        reportSyntaxError(clause.name, "'" + clause.getName() + "' is not a clause of 'host_data'");
    }
  }

  void translateOpenAcc(const PragmaItem &directive, ArrayRef<PragmaItem> clauses) {
    if (directive.isOneOf({"parallel", "serial", "kernels", "loop"}))
      return translateComputeOrLoop(ArrayRef(items).drop_front());
    if (directive.getName() == "host_data")
      return translateHostData(directive, clauses);
    if (directive.getName() == "cache") {
      if (!clauses.empty() || directive.arguments.size() < 3)
        reportSyntaxError(directive.name, "expected 'cache(VARIABLES)'");
      return;
    }
    emitItem(directive);
    if (directive.getName() == "routine" && !hasItem({"gang", "worker", "vector", "seq"}))
      emitTokens("seq", directive.name);
    for (const PragmaItem &clause : clauses)
      emitItem(clause);
  }

  Preprocessor &preprocessor;
  Sema *sema;
  std::vector<PragmaItem> items;
  std::vector<Token> output;
  bool failed = false;
};

} // namespace

std::optional<std::vector<Token>> translatePragma(Preprocessor &preprocessor, Sema *sema,
                                                  ArrayRef<Token> pragma) {
  return PragmaTranslator(preprocessor, sema).translateTokens(pragma);
}

void appendTokens(Preprocessor &preprocessor, StringRef text, SourceLocation location,
                  std::vector<Token> &output) {
  for (const StringRef spelling : llvm::split(text, ' ')) {
    Token &token = output.emplace_back();
    token.startToken();
    token.setLocation(location);
    token.setLength(spelling.size());
    if (llvm::isAlpha(spelling.back()) || spelling.back() == '_') {
      token.setIdentifierInfo(preprocessor.getIdentifierInfo(spelling));
      token.setKind(token.getIdentifierInfo()->getTokenID());
      continue;
    }
    for (const tok::TokenKind kind : {tok::l_paren, tok::r_paren, tok::l_brace, tok::r_brace,
                                      tok::star, tok::comma, tok::semi, tok::arrow})
      if (spelling == tok::getPunctuatorSpelling(kind))
        token.setKind(kind);
  }
}

int getNestingChange(const Token &token) {
  return int{token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)} -
         int{token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace)};
}

Expr *unwrapBinding(Expr &variable) {
  auto *member = dyn_cast<MemberExpr>(variable.IgnoreParenImpCasts());
  auto *conversion =
      member ? dyn_cast<CStyleCastExpr>(member->getBase()->IgnoreParenImpCasts()) : nullptr;
  auto *address = conversion ? dyn_cast<CallExpr>(conversion->getSubExprAsWritten()) : nullptr;
  return address && address->getBuiltinCallee() == Builtin::BI__builtin_addressof &&
                 address->getArg(0)->getExprLoc() == member->getMemberLoc()
             ? address->getArg(0)
             : &variable;
}

} // namespace loopgrid
