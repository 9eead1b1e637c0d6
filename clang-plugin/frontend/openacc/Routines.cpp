#include "frontend/openacc/Routines.h"

#include "frontend/common/Diagnostics.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenACC.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/Sema/Lookup.h>

using namespace clang;

namespace loopgrid {
namespace {

/// The function that runs when `name`, a function or a lambda's variable, is called; or null.
FunctionDecl *getCalledFunction(NamedDecl &name) {
  const auto *variable = dyn_cast<VarDecl>(&name);
  const CXXRecordDecl *closure = variable ? variable->getType()->getAsCXXRecordDecl() : nullptr;
  return closure ? closure->getLambdaCallOperator() : dyn_cast<FunctionDecl>(&name);
}

template <class Clause>
const Clause *findClause(const FunctionDecl &function) {
  for (const FunctionDecl *declaration : function.redecls())
    for (const auto *routine : declaration->specific_attrs<OpenACCRoutineDeclAttr>())
      for (const OpenACCClause *clause : routine->Clauses)
        if (const auto *found = dyn_cast<Clause>(clause))
          return found;
  return nullptr;
}

/// The type of `function` without the qualifiers that a call operator has; null for K&R functions.
QualType getUnqualifiedSignature(const FunctionDecl &function) {
  const auto *type = function.getType()->getAs<FunctionProtoType>();
  if (!type)
    return {};
  ASTContext &context = function.getASTContext();
  FunctionProtoType::ExtProtoInfo protoInfo;
  protoInfo.Variadic = type->isVariadic();
  return context.getFunctionType(type->getReturnType(), type->getParamTypes(), protoInfo)
      .getCanonicalType();
}

/// The function or lambda that `bind` names, if it has the type of `bound`; otherwise null. It may
/// be declared later, or in another file.
ValueDecl *findBindTarget(FunctionDecl &bound, const OpenACCBindClause &bind) {
  ASTContext &context = bound.getASTContext();
  const StringRef name = bind.isStringArgument() ? bind.getStringArgument()->getString()
                                                 : bind.getIdentifierArgument()->getName();
  DeclContext &scope = *bound.getEnclosingNamespaceContext();
  const QualType type = getUnqualifiedSignature(bound);
  if (type.isNull() || name.empty())
    return nullptr;
  const DeclContextLookupResult candidates = scope.lookup(&context.Idents.get(name));
  for (NamedDecl *candidate : candidates)
    if (const FunctionDecl *function = getCalledFunction(*candidate);
        function && getUnqualifiedSignature(*function) == type)
      return cast<ValueDecl>(candidate);
  if (!candidates.empty())
    return nullptr;
  return bind.isStringArgument() || bound.isExternC()
             ? declareSymbol(context, name, type)
             : declareFunction(scope, name, type, SC_Extern);
}

} // namespace

void attachRoutine(OpenACCRoutineDecl &routine) {
  auto *reference = dyn_cast_or_null<DeclRefExpr>(routine.getFunctionReference());
  FunctionDecl *function = reference ? getCalledFunction(*reference->getDecl()) : nullptr;
  if (!function)
    return;
  auto *attribute = OpenACCRoutineDeclAttr::CreateImplicit(routine.getASTContext());
  llvm::append_range(attribute->Clauses, routine.clauses());
  function->addAttr(attribute);
}

bool markOverloads(Sema &sema, ArrayRef<Token> pragma) {
  const auto isIdentifier = [](const Token &token, StringRef spelling) {
    return token.is(tok::identifier) && token.getIdentifierInfo()->getName() == spelling;
  };
  if (pragma.size() < 5 || !isIdentifier(pragma[1], "routine") || pragma[2].isNot(tok::l_paren) ||
      llvm::any_of(pragma, [&](const Token &token) { return isIdentifier(token, "bind"); }))
    return false;
  ArrayRef<Token> name =
      pragma.drop_front(3).take_until([](const Token &token) { return token.is(tok::r_paren); });
  DeclContext *scope = nullptr;
  if (!name.empty() && name[0].is(tok::coloncolon)) {
    scope = sema.Context.getTranslationUnitDecl();
    name = name.drop_front();
  }
  for (; !name.empty() && name[0].is(tok::identifier); name = name.drop_front(2)) {
    LookupResult lookup(sema, name[0].getIdentifierInfo(), name[0].getLocation(),
                        Sema::LookupOrdinaryName);
    lookup.suppressDiagnostics();
    scope ? sema.LookupQualifiedName(lookup, scope) : sema.LookupName(lookup, sema.getCurScope());
    if (name.size() == 1 && lookup.isOverloadedResult()) {
      for (NamedDecl *overload : lookup)
        if (FunctionDecl *function = overload->getUnderlyingDecl()->getAsFunction())
          function->addAttr(OpenACCRoutineDeclAttr::CreateImplicit(sema.Context));
      return true;
    }
    scope = lookup.isSingleResult() ? dyn_cast<DeclContext>(lookup.getFoundDecl()) : nullptr;
    if (!scope || scope->isFunctionOrMethod() || name.size() < 3 || name[1].isNot(tok::coloncolon))
      break;
  }
  return false;
}

bool isRoutine(const FunctionDecl &function) {
  return llvm::any_of(function.redecls(), [](const FunctionDecl *declaration) {
    return declaration->hasAttr<OpenACCRoutineDeclAttr>();
  });
}

bool isGangRoutine(const FunctionDecl &function) {
  return findClause<OpenACCGangClause>(function) != nullptr;
}

Expr *bindCall(const ASTBuilder &builder, CallExpr &call) {
  FunctionDecl *bound = call.getDirectCallee();
  const OpenACCBindClause *bind = bound ? findClause<OpenACCBindClause>(*bound) : nullptr;
  if (!bind)
    return &call;
  const auto *member = dyn_cast<CXXMethodDecl>(bound);
  ValueDecl *target =
      member && !member->getParent()->isLambda() ? nullptr : findBindTarget(*bound, *bind);
  if (!target) {
    reportError(builder.context.getDiagnostics(), call.getExprLoc(),
                "this call cannot be redirected: 'bind' requires two functions or lambdas of the "
                "same type that are not members of a class");
    return &call;
  }
  getCalledFunction(*target)->addAttr(OpenACCRoutineDeclAttr::CreateImplicit(builder.context));
  SmallVector<Expr *> arguments(call.arguments());
  if (member && isa<CXXOperatorCallExpr>(call))
    arguments.erase(arguments.begin());
  Expr *callee = builder.getFunctionPointer(*getCalledFunction(*target));
  if (isa<FunctionDecl>(target))
    return CallExpr::Create(builder.context, callee, arguments, call.getType(), call.getValueKind(),
                            call.getRParenLoc(), call.getFPFeatures());
  arguments.insert(arguments.begin(), builder.createDeclRef(*target));
  return CXXOperatorCallExpr::Create(builder.context, OO_Call, callee, arguments, call.getType(),
                                     call.getValueKind(), call.getRParenLoc(),
                                     call.getFPFeatures());
}

void addRoutineSymbols(const FunctionDecl &function, llvm::StringSet<> &symbols) {
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern(/*ForDefinition=*/false);
  if (function.isTemplated() || function.isInvalidDecl() ||
      !(isRoutine(function) || (pattern && isRoutine(*pattern))))
    return;
  ASTNameGenerator names(function.getASTContext());
  symbols.insert(names.getName(&function));
  symbols.insert_range(names.getAllManglings(&function));
}

} // namespace loopgrid
