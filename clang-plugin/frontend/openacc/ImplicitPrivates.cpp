#include "frontend/openacc/ImplicitPrivates.h"

#include "frontend/common/ASTUtils.h"
#include "frontend/common/Diagnostics.h"
#include "frontend/common/Loops.h"
#include "frontend/openacc/Checks.h"

using namespace clang;

namespace loopgrid {
namespace {

using Kind = ScalarAccess::Kind;

bool isModification(const ScalarAccess &access) {
  return access.kind != Kind::Read && access.kind != Kind::Capture;
}

/// Either all accesses are accumulations, or those of a gang loop are. The other accesses then
/// initialize the reduction or use its result.
bool isImplicitReduction(ArrayRef<ScalarAccess> accesses) {
  llvm::SmallDenseMap<const Stmt *, bool> gangLoopAccumulates;
  bool onlyAccumulates = true;
  for (const ScalarAccess &access : accesses) {
    if (access.kind == Kind::Capture)
      continue;
    onlyAccumulates &= access.isAccumulation;
    if (access.gangLoop)
      gangLoopAccumulates.try_emplace(access.gangLoop, true).first->second &= access.isAccumulation;
  }
  return onlyAccumulates || llvm::is_contained(llvm::make_second_range(gangLoopAccumulates), true);
}

/// The variable that holds the storage of `variable`, which may be a structured binding.
const VarDecl &getStorage(const ValueDecl &variable) {
  const auto *binding = dyn_cast<BindingDecl>(&variable);
  return *cast<VarDecl>(binding ? binding->getDecomposedDecl() : &variable);
}

/// A private copy replaces every use of the variable's address, so that address must not also be
/// the base of a larger object.
bool hasDistinctAddress(const DeclRefExpr &reference) {
  const VarDecl &storage = getStorage(*reference.getDecl());
  if (const auto *parameter = dyn_cast<ParmVarDecl>(&storage))
    return !parameter->getOriginalType()->isArrayType() ||
           parameter->getOriginalType()->isIncompleteArrayType();
  return !storage.getType()->isReferenceType() && !reference.refersToBitField() &&
         !(isa<DecompositionDecl>(storage) && storage.hasGlobalStorage());
}

void reportUse(const ASTBuilder &builder, const DeclRefExpr *use) {
  if (use)
    reportNote(builder.context.getDiagnostics(), use->getLocation(),
               "'" + use->getDecl()->getName() + "' is read here");
}

} // namespace

ImplicitPrivates::ImplicitPrivates(FunctionDecl &function)
    : function(function), liveness(function) {
  forEachOwnNode(function.getBody(), [&](Stmt &node) {
    if (const auto *construct = dyn_cast<OpenACCConstructStmt>(&node))
      for (Expr *variable : getClauseVariables(construct->clauses()))
        clauseVariables.insert(getReferencedVariable(variable));
  });
}

std::vector<PrivateClause>
ImplicitPrivates::findFirstprivateScalars(ArrayRef<Stmt *> constructs,
                                          DirectiveLookup getDirective) const {
  llvm::DenseSet<const ValueDecl *> namedVariables;
  for (const Stmt *construct : constructs)
    for (Expr *variable : getClauseVariables(cast<OpenACCConstructStmt>(construct)->clauses()))
      namedVariables.insert(getReferencedVariable(variable));

  auto &construct = cast<OpenACCConstructStmt>(*constructs.back());
  std::vector<PrivateClause> clauses;
  for (const auto &[variable, accesses] :
       collectScalarAccesses(function.getASTContext(), construct, getDirective)) {
    DeclRefExpr &reference = *accesses.front().reference;
    const bool isModified = llvm::any_of(accesses, isModification);
    // A read-only scalar needs a copy only if the device may hold a different value for it.
    const bool mayBePresent =
        clauseVariables.contains(variable) && !reference.getType()->isPointerType();
    if ((!isModified && !mayBePresent) || namedVariables.contains(variable) ||
        !hasDistinctAddress(reference) || isImplicitReduction(accesses) ||
        llvm::any_of(accesses, std::mem_fn(&ScalarAccess::isAtomic)) ||
        isNamedInDeclare(function, *variable))
      continue;
    clauses.push_back({&reference, true, {}});
    if (isModified)
      warnIfScalarIsLive(construct, getDirective(construct), *variable, accesses);
  }
  return clauses;
}

void ImplicitPrivates::warnIfScalarIsLive(const Stmt &construct, const Directive &directive,
                                          const ValueDecl &variable,
                                          ArrayRef<ScalarAccess> accesses) const {
  const VarDecl &storage = getStorage(variable);
  const bool isVisibleToOtherFunctions =
      storage.hasGlobalStorage() || storage.getType()->isReferenceType() ||
      accesses[0].reference->refersToEnclosingVariableOrCapture();
  const bool isTemporary = accesses[0].kind == Kind::Assignment &&
                           llvm::any_of(accesses, [](const ScalarAccess &access) {
                             return access.kind == Kind::Read && !access.isAccumulation;
                           });
  const Liveness::Result live = liveness.findUseAfter(construct, variable);
  if (!live.use && !(live.reachesOtherFunction && isVisibleToOtherFunctions && !isTemporary))
    return;
  const ASTBuilder builder(function,
                           llvm::find_if(accesses, isModification)->reference->getLocation());
  const std::string name = variable.getName().str();
  reportWarning(builder.context.getDiagnostics(), builder.location,
                "'" + name + "' is implicitly firstprivate in '" + directive.name +
                    "', so later code reads the value from before the construct; add 'copy(" +
                    name + ")' or a 'reduction' clause to keep this value, or 'firstprivate(" +
                    name + ")' to discard it");
  reportUse(builder, live.use);
}

std::optional<PrivateVariable> ImplicitPrivates::privatizeIndex(ASTBuilder &builder,
                                                                const Stmt &construct,
                                                                const Directive &directive,
                                                                Stmt &loop) const {
  DeclRefExpr *index = findExternalIndex(loop);
  if (!index || !index->getType().isTriviallyCopyableType(builder.context) ||
      !hasDistinctAddress(*index))
    return std::nullopt;
  const ValueDecl *variable = getReferencedVariable(index);
  const auto clause = llvm::find_if(directive.privates, [&](const PrivateClause &candidate) {
    return getReferencedVariable(candidate.variable) == variable;
  });
  if (clause != directive.privates.end() && clause->reduction)
    return std::nullopt;
  if (const DeclRefExpr *use = clause == directive.privates.end()
                                   ? liveness.findUseAfter(construct, *variable).use
                                   : nullptr) {
    const std::string name = variable->getName().str();
    reportWarning(
        builder.context.getDiagnostics(), index->getLocation(),
        "the loop index '" + name +
            "' is private, so later code reads the value from before the loop; assign it after "
            "the loop, or add 'private(" +
            name + ")' to discard its final value");
    reportUse(builder, use);
  }
  // A loop with no init-statement starts from the value of the original variable.
  std::optional<PrivateVariable> copy = evaluatePrivate(builder, {index, true, {}});
  if (copy)
    copy->source =
        index->getType()->isScalarType() ? copyScalar(builder, *index) : copy->section.base;
  return copy;
}

} // namespace loopgrid
