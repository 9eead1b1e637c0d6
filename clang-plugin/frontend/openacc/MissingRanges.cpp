#include "frontend/openacc/MissingRanges.h"

#include "frontend/common/ASTUtils.h"
#include "frontend/common/Diagnostics.h"
#include "frontend/common/Section.h"
#include "frontend/openacc/Checks.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenACC.h>

using namespace clang;

namespace loopgrid {
namespace {

enum class Bounds : uint8_t { Unknown, Inside, Outside };

class RangeChecker {
public:
  explicit RangeChecker(FunctionDecl &function)
      : context(function.getASTContext()), body(function.getBody()) {
    forEachOwnNode(body, [&](Stmt &node) {
      if (const auto *construct = dyn_cast<OpenACCConstructStmt>(&node))
        llvm::append_range(variables, getClauseVariables(construct->clauses()));
    });
  }

  void checkClauses() const {
    for (Expr *variable : variables)
      if (auto *element = dyn_cast<ArraySubscriptExpr>(getSectionRoot(*variable)))
        checkElement(*variable, *element);
    forEachOwnNode(body, [&](Stmt &node) {
      if (const auto *exit = dyn_cast<OpenACCExitDataConstruct>(&node))
        for (const OpenACCClause *clause : exit->clauses())
          if (isa<OpenACCCopyOutClause>(clause))
            for (Expr *variable : getClauseVariables(clause))
              checkPointerCopyout(*variable);
    });
  }

private:
  [[nodiscard]] bool containsExpression(Stmt *root, const Expr &expression) const {
    return containsNode(root, [&](Stmt &node) {
      return isa<Expr>(node) && isSameExpression(context, cast<Expr>(node), expression);
    });
  }

  [[nodiscard]] std::optional<int64_t> getConstant(const Expr &expression) const {
    Expr::EvalResult result;
    return expression.EvaluateAsInt(result, context) ? result.Val.getInt().tryExtValue()
                                                     : std::nullopt;
  }

  [[nodiscard]] Bounds checkBounds(ArraySubscriptExpr &element) const {
    const ArrayType *type =
        context.getAsArrayType(getDeclaredType(*element.getBase()->IgnoreParenImpCasts()));
    if (const auto *array = dyn_cast_or_null<VariableArrayType>(type))
      return array->getSizeExpr() &&
                     isSameExpression(context, *array->getSizeExpr(), *element.getIdx())
                 ? Bounds::Outside
                 : Bounds::Unknown;
    const auto *array = dyn_cast_or_null<ConstantArrayType>(type);
    const std::optional<int64_t> index = getConstant(*element.getIdx());
    if (!array || !index ||
        element.getBase()->IgnoreParenImpCasts()->isFlexibleArrayMemberLike(
            context, LangOptions::StrictFlexArraysLevelKind::OneZeroOrIncomplete))
      return Bounds::Unknown;
    return *index >= 0 && *index < array->getSExtSize() ? Bounds::Inside : Bounds::Outside;
  }

  /// Whether `node` allocates `base` with a size that is a multiple of `index`, or is a loop that
  /// accesses `base` and has the upper bound `index`.
  [[nodiscard]] bool usesAsLength(Stmt &node, Expr &base, Expr &index) const {
    if (auto *loop = dyn_cast<ForStmt>(&node)) {
      const auto *condition = dyn_cast_or_null<BinaryOperator>(loop->getCond());
      return condition && llvm::is_contained({BO_LT, BO_NE}, condition->getOpcode()) &&
             isFactor(*condition->getRHS(), index) && containsExpression(loop->getBody(), base);
    }
    Expr *value = nullptr;
    if (const Expr *target = getAssignmentTarget(node);
        target && isSameExpression(context, *target, base))
      value = cast<BinaryOperator>(node).getRHS();
    if (auto *statement = dyn_cast<DeclStmt>(&node);
        statement && llvm::is_contained(statement->decls(), getVarDecl(&base)))
      value = getVarDecl(&base)->getInit();
    if (!value || !isa<CallExpr, CXXNewExpr>(value->IgnoreParenCasts()))
      return false;
    return llvm::any_of(value->IgnoreParenCasts()->children(), [&](const Stmt *size) {
      return isa_and_nonnull<Expr>(size) && isFactor(index, *cast<Expr>(size));
    });
  }

  [[nodiscard]] bool isFactor(const Expr &factor, const Expr &product) const {
    const auto *multiplication = dyn_cast<BinaryOperator>(product.IgnoreParenCasts());
    return isSameExpression(context, *factor.IgnoreParenCasts(), *product.IgnoreParenCasts()) ||
           (multiplication && multiplication->getOpcode() == BO_Mul &&
            (isFactor(factor, *multiplication->getLHS()) ||
             isFactor(factor, *multiplication->getRHS())));
  }

  /// Whether the function treats `element` as an element: it accesses it, names a part of it in a
  /// clause, or iterates with its index.
  [[nodiscard]] bool isUsedAsElement(ArraySubscriptExpr &element) const {
    return getConstant(*element.getIdx()) == 0 || containsExpression(body, element) ||
           llvm::any_of(variables,
                        [&](Expr *variable) {
                          return !isSameExpression(context, *variable, element) &&
                                 containsExpression(variable, element);
                        }) ||
           containsNode(body, [&](Stmt &node) {
             const ValueDecl *modified = getModifiedVariable(node);
             return modified && !getAssignmentTarget(node) &&
                    referencesVariable(element.getIdx(), *modified);
           });
  }

  void checkElement(Expr &variable, ArraySubscriptExpr &element) const {
    bool isInBounds = true, isOutOfBounds = false, hasLength = false;
    std::string ranges;
    Expr *base = &element;
    while (auto *level = dyn_cast<ArraySubscriptExpr>(base)) {
      const Bounds bounds = checkBounds(*level);
      isInBounds &= bounds == Bounds::Inside;
      isOutOfBounds |= bounds == Bounds::Outside;
      base = level->getBase()->IgnoreParenImpCasts();
      hasLength |= bounds == Bounds::Unknown && containsNode(body, [&](Stmt &node) {
                     return usesAsLength(node, *base, *level->getIdx());
                   });
      ranges.insert(0, "[0:" + printExpression(context, *level->getIdx()) + "]");
    }
    const std::string name = "'" + printExpression(context, element) + "'";
    const std::string section = "'" + printExpression(context, *base) + ranges + "'";
    if (isOutOfBounds)
      return reportError(context.getDiagnostics(), element.getBeginLoc(),
                         name + " names one element, which is out of bounds; write " + section +
                             " for the array");
    if (isInBounds || variable.IgnoreParenImpCasts() != &element || isUsedAsElement(element))
      return;
    const std::string advice = "; write " + section + " for the array, or '" +
                               printExpression(context, *element.getBase()) + "[" +
                               printExpression(context, *element.getIdx()) + ":1]' for the element";
    if (hasLength)
      reportError(context.getDiagnostics(), element.getBeginLoc(),
                  name +
                      " names one element, but this function uses its index as the array's length" +
                      advice);
    else
      reportWarning(context.getDiagnostics(), element.getBeginLoc(),
                    name + " names one element, which this function does not access" + advice);
  }

  /// `exit data` ignores a pointer that is not present, so its pointee would never be copied.
  void checkPointerCopyout(Expr &variable) const {
    const auto entersPointer = [&](Stmt &node) {
      const auto *enter = dyn_cast<OpenACCEnterDataConstruct>(&node);
      return enter && llvm::any_of(getClauseVariables(enter->clauses()), [&](const Expr *entered) {
               return isSameExpression(context, *entered, variable);
             });
    };
    if (!isBarePointer(variable) || containsNode(body, entersPointer))
      return;
    const std::string name = printExpression(context, variable);
    const std::string message = "'copyout(" + name + ")' copies the pointer, which this function " +
                                "does not map to the device; write '" + name +
                                "[0:LENGTH]' for the data that it points to";
    const VarDecl *declaration = getVarDecl(&variable);
    if (declaration && declaration->hasLocalStorage() && !declaration->getType()->isReferenceType())
      reportError(context.getDiagnostics(), variable.getBeginLoc(), message);
    else
      reportWarning(context.getDiagnostics(), variable.getBeginLoc(), message);
  }

  ASTContext &context;
  Stmt *body;
  std::vector<Expr *> variables;
};

} // namespace

void checkMissingRanges(FunctionDecl &function) { RangeChecker(function).checkClauses(); }

} // namespace loopgrid
