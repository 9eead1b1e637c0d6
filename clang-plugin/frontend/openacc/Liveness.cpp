#include "frontend/openacc/Liveness.h"

#include "frontend/common/ASTUtils.h"

#include <clang/AST/StmtOpenACC.h>

using namespace clang;

namespace loopgrid {
namespace {

const Stmt *getStatement(const CFGElement &element) {
  const std::optional<CFGStmt> statement = element.getAs<CFGStmt>();
  return statement ? statement->getStmt() : nullptr;
}

bool overwritesVariable(const Stmt &statement, const ValueDecl &variable) {
  if (const auto *declarations = dyn_cast<DeclStmt>(&statement)) {
    const auto *binding = dyn_cast<BindingDecl>(&variable);
    return llvm::is_contained(declarations->decls(),
                              binding ? binding->getDecomposedDecl() : &variable);
  }
  return getReferencedVariable(getAssignmentTarget(statement)) == &variable;
}

} // namespace

Liveness::Liveness(FunctionDecl &function) {
  CFG::BuildOptions options;
  options.setAllAlwaysAdd();
  graph = CFG::buildCFG(&function, function.getBody(), &function.getASTContext(), options);
  if (!graph)
    return;
  for (const CFGBlock *block : *graph)
    for (size_t index = 0; index < block->size(); ++index) {
      const Stmt *statement = getStatement((*block)[index]);
      // The graph lists a construct after its associated statement.
      if (isa_and_nonnull<OpenACCConstructStmt>(statement))
        constructEnds[statement] = {block, index};
      else if (const Expr *target = statement ? getAssignmentTarget(*statement) : nullptr)
        assignmentTargets.insert(target);
    }
}

bool Liveness::scanBlock(Position start, const ValueDecl &variable, Result &result) const {
  for (size_t index = start.elementIndex; index < start.block->size(); ++index) {
    const Stmt *statement = getStatement((*start.block)[index]);
    if (!statement)
      continue;
    if (overwritesVariable(*statement, variable))
      return false;
    if (const auto *reference = dyn_cast<DeclRefExpr>(statement);
        getReferencedVariable(reference) == &variable && !assignmentTargets.contains(reference)) {
      result.use = reference;
      return false;
    }
    if (const auto *call = dyn_cast<CallExpr>(statement))
      result.reachesOtherFunction |= call->getBuiltinCallee() == 0;
  }
  result.reachesOtherFunction |= start.block == &graph->getExit();
  return true;
}

Liveness::Result Liveness::findUseAfter(const Stmt &construct, const ValueDecl &variable) const {
  Result result;
  SmallVector<Position> worklist;
  if (const auto end = constructEnds.find(&construct); end != constructEnds.end())
    worklist.push_back(end->second);
  llvm::DenseSet<const CFGBlock *> visited;
  while (!worklist.empty() && !result.use) {
    const Position start = worklist.pop_back_val();
    if (scanBlock(start, variable, result))
      for (const CFGBlock *successor : start.block->succs())
        if (successor && visited.insert(successor).second)
          worklist.push_back({successor, 0});
  }
  return result;
}

} // namespace loopgrid
